#include "miniapps/acoustic/cuda/flat.hpp"
#include "miniapps/acoustic/cuda/tuned.hpp"
#include "miniapps/stencil/cuda/fields.hpp"

namespace acoustic {
namespace {

using miniapp::cuda::blocks_for;

constexpr unsigned block = 256;

template <int Radius, bool IsCorrection, class Real>
__global__ void sweep_plain(Operands<Real> operands, Box box) {
  int i, j, k;
  if (stencil::find_point(box, i, j, k)) sweep_point<Radius, IsCorrection>(operands, i, j, k);
}

template <class Real>
__global__ void sources_and_receivers(Layout layout, Box nodes, const Real* strengths, Real wavelet,
                                      Real* next, Box receivers, const Real* u, Real* values) {
  const unsigned n = blockIdx.x * block + threadIdx.x;
  if (n < nodes.points()) next[layout.offset(nodes.point(n))] += wavelet * strengths[n];
  if (n < receivers.points()) values[n] = u[layout.offset(receivers.point(n))];
}

template <class Real>
__global__ void listed_receivers(Layout layout, const Spread<Real>* receivers, int count,
                                 const Real* u, Real* values) {
  const int n = blockIdx.x * block + threadIdx.x;
  if (n < count) values[n] = receivers[n].interpolate(u, layout);
}

template <class Real>
__global__ void free_surface(Layout layout, Box top, Real* u) {
  const unsigned n = blockIdx.x * block + threadIdx.x;
  if (n < top.points()) reflect(u + layout.offset(top.point(n)), layout.halo);
}

template <class Real>
class CudaBackend final : public Backend<Real> {
 public:
  explicit CudaBackend(const Setup<Real>& setup) : setup_(setup), fields_(setup.plan) {
    if (setup.is_tuned && setup.plan.layout.is_flat()) {
      flat_.emplace(setup.radius);
    } else if (setup.is_tuned) {
      tuned_.emplace(setup);
    }
    if (setup.listed_receivers > 0) miniapp::cuda::preload(listed_receivers<Real>);
    miniapp::cuda::preload(sources_and_receivers<Real>);
    miniapp::cuda::preload(plain_kernel(Pass::ot2));
  }

  stencil::Fields& fields() override { return fields_; }

  void sweep(Pass pass, const Box& box) override {
    const Operands<Real> operands = operands_of(pass, setup_, fields_);
    if (tuned_) return tuned_->sweep(operands, box);
    if (flat_) return flat_->sweep(operands, box);
    plain_kernel(pass)<<<stencil::point_grid(box), stencil::point_block>>>(operands, box);
    CUDA_CHECK(cudaGetLastError());
  }

  void inject_and_record(const Box& nodes, Real wavelet, std::uint64_t sample) override {
    const std::int64_t threads = std::max(nodes.points(), setup_.receivers.points());
    if (threads == 0) return;
    sources_and_receivers<<<blocks_for(threads, block), block>>>(
        fields_.layout(), nodes, fields_.data(source), wavelet, fields_.origin(other),
        setup_.receivers, fields_.origin(current),
        fields_.data(traces) + sample * setup_.receivers.points());
    CUDA_CHECK(cudaGetLastError());
  }

  void record_listed(std::uint64_t sample) override {
    const int count = setup_.listed_receivers;
    listed_receivers<<<blocks_for(count, block), block>>>(
        fields_.layout(), reinterpret_cast<const Spread<Real>*>(fields_.data(spreads)), count,
        fields_.origin(current), fields_.data(traces) + sample * count);
    CUDA_CHECK(cudaGetLastError());
  }

  void reflect_top() override {
    const Box top = fields_.layout().owned().with(2, 0, 1);
    free_surface<<<blocks_for(top.points(), block), block>>>(fields_.layout(), top,
                                                             fields_.origin(current));
    CUDA_CHECK(cudaGetLastError());
  }

  [[nodiscard]] std::vector<std::string> tunings() const override {
    if (flat_) return flat_->tunings();
    return tuned_ ? tuned_->tunings() : std::vector<std::string>();
  }

  void use_tuning(std::size_t index) override {
    if (tuned_) tuned_->use_tuning(index);
    if (flat_) flat_->use_tuning(index);
  }

 private:
  using Kernel = void (*)(Operands<Real>, Box);

  [[nodiscard]] Kernel plain_kernel(Pass pass) const {
    return with_radius(setup_.radius, [&](auto radius) -> Kernel {
      constexpr int r = decltype(radius)::value;
      return pass == Pass::correction ? sweep_plain<r, true, Real> : sweep_plain<r, false, Real>;
    });
  }

  Setup<Real> setup_;
  stencil::CudaFields<Real> fields_;
  std::optional<TunedSweeps<Real>> tuned_;
  std::optional<FlatSweeps<Real>> flat_;
};

}  // namespace

template <class Real>
std::unique_ptr<Backend<Real>> make_cuda_backend(const Setup<Real>& setup) {
  miniapp::cuda::use(setup.plan.device);
  return std::make_unique<CudaBackend<Real>>(setup);
}

template std::unique_ptr<Backend<float>> make_cuda_backend(const Setup<float>&);
template std::unique_ptr<Backend<double>> make_cuda_backend(const Setup<double>&);

}  // namespace acoustic
