#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/transfer/pipeline.hpp"

namespace transfer {
namespace {

using miniapp::cuda::Event;
using miniapp::cuda::Stream;

constexpr unsigned block = 256;

/// Floating-point additions may not be merged, so all of them are done.
__global__ void add_ones(float* data, std::size_t size, int work) {
  const std::size_t n = std::size_t{blockIdx.x} * block + threadIdx.x;
  if (n >= size) return;
  float value = data[n];
#pragma unroll 16
  for (int addition = 0; addition < work; ++addition) value += 1;
  data[n] = value;
}

void copy(const Array& to, const Array& from, cudaStream_t stream) {
  CUDA_CHECK(
      cudaMemcpyAsync(to.data.get(), from.data.get(), from.bytes(), cudaMemcpyDefault, stream));
}

void compute(const Array& array, int work, cudaStream_t stream) {
  add_ones<<<miniapp::cuda::blocks_for(array.size, block), block, 0, stream>>>(array.data.get(),
                                                                               array.size, work);
  CUDA_CHECK(cudaGetLastError());
}

class CudaPipeline final : public Pipeline {
 public:
  explicit CudaPipeline(int streams) : streams_(streams) {}

  Stages run_in_one_piece(const Arrays& arrays, int work) override {
    const Stream& stream = streams_.front();
    marks_[0].record(stream);
    copy(arrays.on_device, arrays.input, stream);
    marks_[1].record(stream);
    compute(arrays.on_device, work, stream);
    marks_[2].record(stream);
    copy(arrays.output, arrays.on_device, stream);
    marks_[3].record(stream);
    stream.wait();
    return {seconds_after(0), seconds_after(1), seconds_after(2)};
  }

  void run_in_chunks(const Arrays& arrays, int work, int chunks) override {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      const std::size_t first = arrays.input.size * chunk / chunks;
      const std::size_t size = arrays.input.size * (chunk + 1) / chunks - first;
      const Array on_device = arrays.on_device.part(first, size);
      const Stream& stream = streams_[chunk % streams_.size()];
      copy(on_device, arrays.input.part(first, size), stream);
      compute(on_device, work, stream);
      copy(arrays.output.part(first, size), on_device, stream);
    }
    CUDA_CHECK(cudaDeviceSynchronize());
  }

 private:
  [[nodiscard]] double seconds_after(int mark) const {
    float milliseconds = 0;
    CUDA_CHECK(cudaEventElapsedTime(&milliseconds, marks_[mark], marks_[mark + 1]));
    return milliseconds / 1e3;
  }

  std::vector<Stream> streams_;
  std::array<Event, 4> marks_{Event(cudaEventDefault), Event(cudaEventDefault),
                              Event(cudaEventDefault), Event(cudaEventDefault)};
};

}  // namespace

std::unique_ptr<Pipeline> make_cuda_pipeline(int streams) {
  return std::make_unique<CudaPipeline>(streams);
}

int copy_engines() { return miniapp::cuda::attribute(cudaDevAttrAsyncEngineCount); }

}  // namespace transfer
