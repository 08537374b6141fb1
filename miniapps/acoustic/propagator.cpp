#include "miniapps/acoustic/propagator.hpp"

#include <cmath>
#include <cstring>
#include <sonde/sonde.hpp>

#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/scramble.hpp"
#include "miniapps/common/timing.hpp"
#include "miniapps/stencil/fill.hpp"

namespace acoustic {
namespace {

/// From -1 to 1, by the point's place in the whole grid.
double noise_at(std::uint64_t place) {
  return static_cast<double>(miniapp::scramble(0, place) >> 40U) * 0x1p-23 - 1;
}

bool has_top(const Job& job) { return job.problem.has_free_surface && job.domain.place[2] == 0; }

Box grid_of(const Job& job) { return Box{{}, job.domain.grid}.seen_from(job.domain.owned.low); }

/// The points that this rank updates in the first step of a pass.
Box first_step_of(const Job& job) {
  return Box{{}, job.domain.owned.sides()}
      .grown(job.problem.pairs_steps ? job.problem.radius() : 0)
      .within(grid_of(job));
}

template <class Real>
void write_coefficients(const Job& job, stencil::Fields& fields) {
  const Problem& problem = job.problem;
  const Index3 low = job.domain.owned.low;
  const double tau = problem.tau();
  const double spacing = problem.spacing[2];

  const int margin = problem.footprint().depth - problem.radius();
  stencil::fill<Real>(fields, courant, fields.layout().owned().grown(problem.margin(margin)),
                      [&](int i, int j, int k) {
                        const double number =
                            job.medium.velocity(low[0] + i, low[1] + j, low[2] + k) * tau / spacing;
                        return number * number;
                      });

  for (int axis = 0; axis < 3; ++axis) {
    fields.write(damping_x + axis, [&](void* memory) {
      const Box points = first_step_of(job);
      for (int n = points.low[axis]; n < points.high[axis]; ++n) {
        static_cast<Real*>(memory)[damping_margin + n] =
            static_cast<Real>(damping_at(problem, axis, low[axis] + n) * spacing * spacing / tau);
      }
    });
  }
}

template <class Real>
void write_receivers(const Job& job, stencil::Fields& fields) {
  if (job.problem.survey.receivers.empty()) return;
  fields.write(spreads, [&](void* memory) {
    auto* next = static_cast<Spread<Real>*>(memory);
    for (const Point& place : job.problem.survey.receivers)
      *next++ = spread_of<Real>(job.problem, job.domain, place);
  });
}

}  // namespace

template <class Real>
Setup<Real> set_up(const Job& job, const miniapp::Device& device) {
  const auto& [problem, medium, domain, halo] = job;
  const int depth = problem.footprint().depth;
  const Index3 sides = domain.owned.sides();
  Setup<Real> setup;
  setup.radius = problem.radius();
  const std::vector<double> weights = derivative_weights(setup.radius);
  const auto scale = [&](int axis) {
    return std::pow(job.problem.spacing[2] / job.problem.spacing[axis], 2);
  };
  const double y_scale = problem.is_flat ? 0 : scale(1);
  for (int r = 0; r <= setup.radius; ++r) {
    setup.weights.of[r] = static_cast<Real>(weights[r] * (r == 0 ? scale(0) + y_scale + 1 : 1));
  }
  setup.weights.x_scale = static_cast<Real>(scale(0));
  setup.weights.y_scale = static_cast<Real>(y_scale);
  setup.listed_receivers = static_cast<int>(problem.survey.receivers.size());
  if (setup.listed_receivers == 0) setup.receivers = domain.share_of(receiver_nodes(problem));
  const Box grid{{0, 0, problem.has_free_surface ? -depth : 0}, domain.grid};
  setup.nonzero = grid.within(domain.owned.grown(depth)).seen_from(domain.owned.low);
  setup.grid = grid_of(job);
  setup.has_top = has_top(job);
  setup.pairs_steps = problem.pairs_steps;

  setup.plan =
      stencil::plan_fields(device, sizeof(Real), sides, problem.footprint(), halo.buffer_size);
  std::vector<std::size_t>& sizes = setup.plan.sizes;
  sizes.resize(next_other + 1);
  sizes[courant] = sizes[current];
  sizes[corrected] = problem.scheme == Scheme::ot4 ? sizes[current] : 0;
  for (int axis = 0; axis < 3; ++axis) sizes[damping_x + axis] = sides[axis] + 3 * damping_margin;
  sizes[source] = std::size_t{widest_spread} * widest_spread * widest_spread;
  sizes[traces] = problem.samples() * (setup.receivers.points() + setup.listed_receivers);
  sizes[spreads] = setup.listed_receivers * sizeof(Spread<Real>) / sizeof(Real);
  if (problem.pairs_steps && device.gpu >= 0)
    sizes[next_current] = sizes[next_other] = sizes[current];
  return setup;
}

stencil::FieldPlan plan_of(const Job& job, const miniapp::Device& device) {
  return job.problem.precision == Precision::float32 ? set_up<float>(job, device).plan
                                                     : set_up<double>(job, device).plan;
}

template <class Real>
Propagator<Real>::Propagator(const Job& job, std::unique_ptr<Backend<Real>> backend)
    : job_(job), backend_(std::move(backend)), halo_(job.halo, backend_->fields()) {
  write_coefficients<Real>(job, backend_->fields());
  write_receivers<Real>(job, backend_->fields());
}

template <class Real>
void Propagator<Real>::aim(std::optional<std::size_t> shot) {
  shot_ = shot;
  fields().drop_graphs();
  if (!shot) return fields().write(traces, [](void* /*zeros*/) {});
  const Index3& low = job_.domain.owned.low;
  stencil::Domain updated = job_.domain;
  const Box points = first_step_of(job_);
  updated.owned = points.seen_from({-low[0], -low[1], -low[2]});
  auto spread = spread_of<double>(job_.problem, updated, source_of(job_.problem, *shot));
  spread.nodes = spread.nodes.seen_from({-points.low[0], -points.low[1], -points.low[2]});
  source_nodes_ = spread.nodes;
  fields().write(source, [&](void* memory) {
    for (int n = 0; n < source_nodes_.points(); ++n) {
      const auto [i, j, k] = source_nodes_.point(n);
      const double distance =
          job_.medium.velocity(low[0] + i, low[1] + j, low[2] + k) * job_.problem.tau();
      static_cast<Real*>(memory)[n] =
          static_cast<Real>(spread.weight(i, j, k) * distance * distance);
    }
  });
}

template <class Real>
void Propagator<Real>::set_level(Array level, Start start) {
  const Box grid = grid_of(job_);
  stencil::fill<Real>(fields(), level, start == Start::noise ? fields().layout().owned() : Box{},
                      [&](int i, int j, int k) { return noise_at(grid.position(i, j, k)); });
}

template <class Real>
void Propagator<Real>::start() {
  for (const Array level : {current, other})
    set_level(level, shot_ ? job_.problem.start : Start::rest);
  resume();
}

/// A pair of steps reads the halo of both levels. Each pass leaves that of the older one in place.
template <class Real>
void Propagator<Real>::resume() {
  reflect_top();
  if (!job_.problem.pairs_steps) return;
  fields().swap_levels();
  halo_.exchange();
  fields().swap_levels();
}

template <class Real>
void Propagator<Real>::update(const Box& box) {
  if (job_.problem.scheme == Scheme::ot2) return backend_->sweep(Pass::ot2, box);
  backend_->sweep(Pass::correction, box.grown(job_.problem.margin(job_.problem.radius())));
  backend_->sweep(Pass::ot4, box);
}

template <class Real>
void Propagator<Real>::reflect_top() {
  if (!has_top(job_)) return;
  SONDE_SCOPE("free_surface");
  backend_->reflect_top();
}

template <class Real>
void Propagator<Real>::step(std::uint64_t number) {
  if (!shot_) return;
  const Steps<Real> steps{source_nodes_, {wavelet_at(number)}, number};
  const bool is_fused = job_.problem.scheme == Scheme::ot2 && backend_->sweeps_whole_steps();
  halo_.exchange_and(
      [&](const Box& box) { is_fused ? backend_->sweep_once(box, steps) : update(box); });
  if (!is_fused) {
    SONDE_SCOPE("sources_and_receivers");
    backend_->inject_and_record(source_nodes_, steps.wavelets[0], number);
  }
  record_listed(number);
  fields().swap_levels();
  reflect_top();
}

template <class Real>
void Propagator<Real>::record_listed(std::uint64_t sample) {
  if (job_.problem.survey.receivers.empty()) return;
  SONDE_SCOPE("sources_and_receivers");
  backend_->record_listed(sample);
}

template <class Real>
Real Propagator<Real>::wavelet_at(std::uint64_t step) const {
  return static_cast<Real>(
      job_.problem.survey.wavelet.at(static_cast<double>(step) * job_.problem.dt));
}

template <class Real>
void Propagator<Real>::step_twice(std::uint64_t first) {
  if (!shot_) return;
  record_listed(first);
  const Steps<Real> steps{source_nodes_, {wavelet_at(first), wavelet_at(first + 1)}, first};
  if (fields().plan().sizes[next_current] > 0) {
    halo_.exchange_and([&](const Box& box) { backend_->sweep_twice(box, steps); });
    fields().swap(current, next_current);
    fields().swap(other, next_other);
  } else {
    halo_.exchange();
    SONDE_SCOPE("interior");
    backend_->sweep_twice(fields().layout().owned(), steps);
  }
  fields().swap_levels();
  record_listed(first + 1);
  fields().swap_levels();
  reflect_top();
}

template <class Real>
std::uint64_t Propagator<Real>::pass(std::uint64_t first, std::uint64_t limit) {
  const bool is_pair = job_.problem.pairs_steps && first < limit;
  is_pair ? step_twice(first) : step(first);
  return is_pair ? first + 1 : first;
}

/// The nodes of a listed receiver may lie on several ranks. The first is left with the sum, and the
/// others with zeros.
template <class Real>
void Propagator<Real>::gather() {
  if (job_.problem.survey.receivers.empty() || job_.domain.is_whole()) return;
  SONDE_SCOPE("gather_traces");
  const miniapp::HostArray<Real> sums(fields().plan().sizes[traces]);
  const std::size_t bytes = sums.span().size_bytes();
  fields().read(traces, [&](const void* memory) { std::memcpy(sums.data(), memory, bytes); });
  miniapp::world::sum_each(sums.span());
  fields().write(traces, [&](void* memory) {
    if (miniapp::world::is_first()) std::memcpy(memory, sums.data(), bytes);
  });
}

template <class Real>
std::vector<stencil::Stored> Propagator<Real>::state(std::uint64_t steps) const {
  const Box grid{{}, job_.domain.grid};
  const Layout& layout = backend_->fields().layout();
  return {stencil::stored_field("/current", current, grid, job_.domain, layout),
          stencil::stored_field("/previous", other, grid, job_.domain, layout),
          stored_traces(job_, steps + 1)};
}

template <class Real>
std::string Propagator<Real>::autotune(std::size_t count) {
  SONDE_SCOPE("autotune");
  const std::vector<std::string> names = backend_->tunings();
  if (names.empty()) return "nothing to choose in this variant";
  for (const Array level : {current, other}) set_level(level, Start::noise);
  std::vector<double> seconds;
  while (seconds.size() < std::min(count, names.size())) {
    backend_->use_tuning(seconds.size());
    const auto sweep = [&] {
      const Box all = fields().layout().owned();
      job_.problem.pairs_steps ? backend_->sweep_twice(all, {}) : update(all);
      fields().wait();
    };
    seconds.push_back(miniapp::time_runs(
                          3, [] {}, sweep)
                          .min);
  }
  const std::size_t best = std::ranges::min_element(seconds) - seconds.begin();
  backend_->use_tuning(best);
  fields().write(traces, [](void* /*zeros*/) {});
  return names[best];
}

Box held_receivers(const Job& job) {
  const Box all = receiver_numbers(job.problem);
  if (!job.problem.survey.receivers.empty())
    return job.domain.is_whole() || miniapp::world::is_first() ? all : Box{};
  const Box nodes = receiver_nodes(job.problem);
  const Box mine = nodes.within(job.domain.owned).seen_from(nodes.low);
  return mine.empty() ? Box{} : mine;
}

stencil::Stored stored_traces(const Job& job, std::uint64_t samples) {
  const Box mine = held_receivers(job);
  const auto over_time = [](const Box& numbers, std::uint64_t rows) {
    return Box{{0, numbers.low[0], numbers.low[1]},
               {static_cast<int>(rows), numbers.high[0], numbers.high[1]}};
  };
  const Box whole = over_time(receiver_numbers(job.problem), samples);
  const stencil::Stored stored{"/traces", traces, stencil::shape_of(whole.sides()),
                               stencil::block_of(over_time(mine, mine.empty() ? 0 : samples), whole,
                                                 over_time(mine, job.problem.samples()))};
  const bool is_one_line = job.problem.is_flat || !job.problem.survey.receivers.empty();
  return is_one_line ? stored.squeezed(2) : stored;
}

stencil::Work work_of(const Problem& problem) {
  const std::uint64_t bytes = problem.precision == Precision::float32 ? 4 : 8;
  const std::uint64_t stencil = laplacian_flops(problem.radius(), problem.is_flat ? 2 : 3);
  // A step reads u, the level before and the velocity, and writes u'. OT4 first reads u and the
  // velocity to write w, and then reads that too.
  // A pair of steps writes both levels.
  if (problem.scheme == Scheme::ot2)
    return {(problem.pairs_steps ? 5 : 4) * bytes, stencil + advance_flops};
  return {8 * bytes, 2 * stencil + advance_flops + correct_flops};
}

template Setup<float> set_up(const Job&, const miniapp::Device&);
template Setup<double> set_up(const Job&, const miniapp::Device&);
template class Propagator<float>;
template class Propagator<double>;

}  // namespace acoustic
