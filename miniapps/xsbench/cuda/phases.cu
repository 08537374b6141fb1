// The plain CUDA variants: a thread for each lookup or particle, and Thrust for the rest.
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include "miniapps/common/cuda/thrust_pool.hpp"
#include "miniapps/xsbench/cuda/phases.hpp"

namespace xsbench {

__device__ inline std::uint64_t thread_index() {
  return std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

template <Grid grid>
__global__ void history_kernel(DataView data, Batch batch, std::uint64_t lookups,
                               std::uint64_t* scores, Probe probe) {
  const std::uint64_t i = thread_index();
  if (i < batch.size) scores[i] = run_history<grid>(data, batch.first + i, lookups, probe);
}

template <Grid grid>
__global__ void event_kernel(DataView data, Batch batch, std::uint8_t* scores, Probe probe) {
  const std::uint64_t i = thread_index();
  if (i >= batch.size) return;
  Random random = event_stream(batch.first + i);
  scores[i] = look_up<grid>(data, draw_sample(random), probe);
}

__global__ void sampling_kernel(Batch batch, double* energies, std::uint8_t* materials) {
  const std::uint64_t i = thread_index();
  if (i >= batch.size) return;
  Random random = event_stream(batch.first + i);
  const Sample sample = draw_sample(random);
  energies[i] = sample.energy;
  materials[i] = static_cast<std::uint8_t>(sample.material);
}

template <Grid grid>
__global__ void lookup_kernel(DataView data, Batch part, unsigned wanted, const double* energies,
                              const std::uint8_t* materials, std::uint8_t* scores, Probe probe) {
  const std::uint64_t i = part.first + thread_index();
  if (thread_index() >= part.size || (only(materials[i]) & wanted) == 0) return;
  scores[i] = look_up<grid>(data, {energies[i], materials[i]}, probe);
}

struct IsFuel {
  template <class EnergyAndMaterial>
  __host__ __device__ bool operator()(const EnergyAndMaterial& sample) const {
    return thrust::get<1>(sample) == fuel;
  }
};

namespace {

using miniapp::cuda::DeviceArray;

template <class Kernel, class... Arguments>
void launch(Kernel kernel, std::uint64_t threads, Arguments... arguments) {
  constexpr unsigned block = 256;
  kernel<<<miniapp::cuda::blocks_for(threads, block), block>>>(arguments...);
  CUDA_CHECK(cudaGetLastError());
}

class CudaPhases final : public Phases {
 public:
  CudaPhases(const Setup& setup, const DataView& data, const Probe& probe)
      : data_(data),
        probe_(probe),
        grid_(setup.method.grid),
        lookups_per_particle_(setup.problem.lookups),
        scores_(setup.problem.mode == Mode::event ? setup.method.batch : 0),
        particle_scores_(setup.problem.mode == Mode::history ? setup.method.batch : 0),
        energies_(setup.method.variant > 0 ? setup.method.batch : 0),
        materials_(energies_.size()) {
    miniapp::cuda::preload(sampling_kernel);  // and with it the module of all these kernels
  }

  void follow_particles(Batch batch) override {
    size_ = batch.size;
    with_grid(grid_, [&](auto grid) {
      launch(history_kernel<decltype(grid)::value>, size_, data_, batch, lookups_per_particle_,
             particle_scores_.data(), probe_);
    });
  }

  void sample_and_look_up(Batch batch) override {
    size_ = batch.size;
    with_grid(grid_, [&](auto grid) {
      launch(event_kernel<decltype(grid)::value>, size_, data_, batch, scores_.data(), probe_);
    });
  }

  void sample(Batch batch) override {
    size_ = batch.size;
    launch(sampling_kernel, size_, batch, energies_.data(), materials_.data());
  }

  std::uint64_t count(int material) override {
    return thrust::count(thrust::cuda::par(pool_), materials_.data(), materials_.data() + size_,
                         material);
  }

  void move_fuel_to_front() override {
    const auto samples = thrust::make_zip_iterator(energies_.data(), materials_.data());
    thrust::partition(thrust::cuda::par(pool_), samples, samples + size_, IsFuel{});
  }

  void sort_by_material() override {
    thrust::sort_by_key(thrust::cuda::par(pool_), materials_.data(), materials_.data() + size_,
                        energies_.data());
  }

  void sort_by_energy(Batch part) override {
    double* first = energies_.data() + part.first;
    thrust::sort(thrust::cuda::par(pool_), first, first + part.size);
  }

  void look_up(Batch part, unsigned materials) override {
    with_grid(grid_, [&](auto grid) {
      launch(lookup_kernel<decltype(grid)::value>, part.size, data_, part, materials,
             energies_.data(), materials_.data(), scores_.data(), probe_);
    });
  }

  std::uint64_t sum_scores() override {
    return scores_.size() > 0 ? sum(scores_.data()) : sum(particle_scores_.data());
  }

 private:
  template <class Score>
  std::uint64_t sum(const Score* scores) {
    return thrust::reduce(thrust::cuda::par(pool_), scores, scores + size_, std::uint64_t{0});
  }

  DataView data_;
  const Probe& probe_;
  Grid grid_;
  std::uint64_t lookups_per_particle_;
  std::uint64_t size_ = 0;  ///< of the current batch
  DeviceArray<std::uint8_t> scores_;
  DeviceArray<std::uint64_t> particle_scores_;
  DeviceArray<double> energies_;
  DeviceArray<std::uint8_t> materials_;
  miniapp::cuda::ThrustPool pool_;
};

}  // namespace

std::unique_ptr<Phases> make_cuda_phases(const Setup& setup, const DataView& data,
                                         const Probe& probe) {
  return std::make_unique<CudaPhases>(setup, data, probe);
}

}  // namespace xsbench
