#include "miniapps/acoustic/cuda/flat.hpp"
#include "miniapps/acoustic/cuda/march_shapes.hpp"
#include "miniapps/acoustic/cuda/two_step_kernel.cuh"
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
__global__ void sources_and_receivers(Layout layout, Box nodes, const Real* strengths, Real* next,
                                      Box receivers, const Real* u, Real* samples,
                                      stencil::CueSlot slot) {
  const unsigned n = blockIdx.x * block + threadIdx.x;
  const auto [wavelet, sample] = slot.get();
  if (n < nodes.points())
    next[layout.offset(nodes.point(n))] += static_cast<Real>(wavelet) * strengths[n];
  if (n < receivers.points())
    samples[sample * receivers.points() + n] = u[layout.offset(receivers.point(n))];
}

template <class Real>
__global__ void listed_receivers(Layout layout, const Spread<Real>* receivers, int count,
                                 const Real* u, Real* samples, stencil::CueSlot slot) {
  const int n = blockIdx.x * block + threadIdx.x;
  if (n < count) samples[slot.get().sample * count + n] = receivers[n].interpolate(u, layout);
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
      once_ = one_step_shapes<Real>(setup.radius);
    }
    if (setup.pairs_steps) twice_ = two_step_shapes<Real>(setup.radius);
    if (setup.listed_receivers > 0) miniapp::cuda::preload(listed_receivers<Real>);
    miniapp::cuda::preload(sources_and_receivers<Real>);
    miniapp::cuda::preload(plain_kernel(Pass::ot2));
  }

  stencil::Fields& fields() override { return fields_; }

  void sweep(Pass pass, const Box& box) override {
    if (launcher_.is_replaying()) return;
    const Operands<Real> operands = operands_of(pass, setup_, fields_);
    if (flat_) return flat_->sweep(operands, box, launcher_.stream());
    if (once_) return march(operands, box, {});
    start(plain_kernel(pass), stencil::point_grid(box), stencil::point_block, operands, box);
  }

  [[nodiscard]] bool sweeps_whole_steps() const override { return once_.has_value(); }

  void sweep_once(const Box& box, const Steps<Real>& steps) override {
    const SurveyOnGpu<Real> survey = survey_in(box, steps, 1);
    if (!launcher_.is_replaying()) march(operands_of(Pass::ot2, setup_, fields_), box, survey);
  }

  void sweep_twice(const Box& box, const Steps<Real>& steps) override {
    const SurveyOnGpu<Real> survey = survey_in(box, steps, 2);
    if (launcher_.is_replaying()) return;
    const Box made = box.grown(setup_.radius).within(setup_.grid);
    Box kept = box;  // and the halo beside it, which the next pass then need not be sent
    for (int axis = 0; axis < 3; ++axis) {
      if (box.low[axis] == 0) kept.low[axis] = made.low[axis];
      if (box.high[axis] == fields_.layout().sides[axis]) kept.high[axis] = made.high[axis];
    }
    const MarchShapes::Launch launch = twice_->choose(box);
    const DoubleMarch<Real> arguments{
        march_of(operands_of(Pass::ot2, setup_, fields_), box, made, launch, survey),
        made,
        kept,
        fields_.origin(next_other),
        fields_.origin(next_current),
        setup_.has_top};
    launch.start(&arguments, launcher_.stream());
  }

  void inject_and_record(const Box& nodes, Real wavelet, std::uint64_t sample) override {
    const std::int64_t threads = std::max(nodes.points(), setup_.receivers.points());
    if (threads == 0) return;
    start(sources_and_receivers<Real>, blocks_for(threads, block), block, fields_.layout(), nodes,
          fields_.data(source), fields_.origin(other), setup_.receivers, fields_.origin(current),
          fields_.data(traces), launcher_.slot_for({wavelet, sample}));
  }

  void record_listed(std::uint64_t sample) override {
    const int count = setup_.listed_receivers;
    start(listed_receivers<Real>, blocks_for(count, block), block, fields_.layout(),
          reinterpret_cast<const Spread<Real>*>(fields_.data(spreads)), count,
          fields_.origin(current), fields_.data(traces), launcher_.slot_for({0, sample}));
  }

  void reflect_top() override {
    const Box top = fields_.layout().owned().with(2, 0, 1);
    start(free_surface<Real>, blocks_for(top.points(), block), block, fields_.layout(), top,
          fields_.origin(current));
  }

  [[nodiscard]] std::vector<std::string> tunings() const override {
    if (flat_) return flat_->tunings();
    return twice_ ? twice_->tunings() : once_ ? once_->tunings() : std::vector<std::string>();
  }

  void use_tuning(std::size_t index) override {
    if (auto& shapes = twice_ ? twice_ : once_) shapes->use_tuning(index);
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

  template <class... Parameters, class... Arguments>
  void start(void (*kernel)(Parameters...), dim3 blocks, dim3 threads, Arguments... arguments) {
    if (launcher_.is_replaying()) return;
    kernel<<<blocks, threads, 0, launcher_.stream()>>>(arguments...);
    CUDA_CHECK(cudaGetLastError());
  }

  SurveyOnGpu<Real> survey_in(const Box& box, const Steps<Real>& steps, int count) {
    const bool has_receivers = !setup_.receivers.within(box).empty();
    SurveyOnGpu<Real> survey{steps.source_nodes,
                             fields_.data(source),
                             has_receivers ? setup_.receivers : Box{},
                             fields_.data(traces),
                             {}};
    for (int n = 0; n < count; ++n)
      survey.cues[n] = launcher_.slot_for({steps.wavelets[n], steps.sample + n});
    return survey;
  }

  void march(const Operands<Real>& operands, const Box& box, const SurveyOnGpu<Real>& survey) {
    const MarchShapes::Launch launch = once_->choose(box);
    const March<Real> arguments = march_of(operands, box, box, launch, survey);
    launch.start(&arguments, launcher_.stream());
  }

  /// For results in `box`, whose first step is needed in `made`.
  [[nodiscard]] March<Real> march_of(const Operands<Real>& operands, const Box& box,
                                     const Box& made, const MarchShapes::Launch& launch,
                                     const SurveyOnGpu<Real>& survey) const {
    const auto tensor = [&](const Real* field, const Box& points, int halo) {
      return stencil::describe_tensor(
          field, sizeof(Real), operands.layout, points, launch.shape.rows + 2 * halo,
          launch.shape.pieces + 2 * stencil::divide_up(halo, Piece<Real>::width));
    };
    const Box around = made.grown(setup_.radius);
    const Box read = operands.pass == Pass::ot4 ? around : around.within(setup_.nonzero);
    return {tensor(operands.input, read, setup_.radius),
            tensor(operands.courant, made, 0),
            tensor(operands.output, made, 0),
            operands,
            box,
            launch.planes,
            survey};
  }

  Setup<Real> setup_;
  stencil::CudaFields<Real> fields_;
  stencil::Launcher& launcher_ = fields_.launcher();
  std::optional<MarchShapes> once_;
  std::optional<MarchShapes> twice_;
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
