#include "miniapps/acoustic/propagator.hpp"

#include <cmath>
#include <sonde/sonde.hpp>

#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/scramble.hpp"
#include "miniapps/common/timing.hpp"
#include "miniapps/stencil/fill.hpp"

namespace acoustic {
namespace {

/// Kernels read the damping along z in whole vectors.
constexpr int widest_vector = 16;

/// From -1 to 1, by the point's place in the whole grid.
double noise_at(std::uint64_t place) {
  return static_cast<double>(miniapp::scramble(0, place) >> 40U) * 0x1p-23 - 1;
}

bool has_top(const Job& job) { return job.problem.has_free_surface && job.domain.place[2] == 0; }

template <class Real>
void write_coefficients(const Job& job, stencil::Fields& fields) {
  const Problem& problem = job.problem;
  const Index3 low = job.domain.owned.low;
  const double tau = problem.tau();
  const double spacing = problem.spacing;

  const int margin = problem.scheme == Scheme::ot4 ? problem.radius() : 0;
  stencil::fill<Real>(fields, courant, fields.layout().owned().grown(margin),
                      [&](int i, int j, int k) {
                        const double number =
                            job.medium.velocity(low[0] + i, low[1] + j, low[2] + k) * tau / spacing;
                        return number * number;
                      });

  for (int axis = 0; axis < 3; ++axis) {
    fields.write(damping_x + axis, [&](void* memory) {
      for (int n = 0; n < job.domain.owned.side(axis); ++n) {
        static_cast<Real*>(memory)[n] =
            static_cast<Real>(damping_at(problem, axis, low[axis] + n) * spacing * spacing / tau);
      }
    });
  }

  const Box nodes = source_nodes(problem).within(job.domain.owned);
  fields.write(source, [&](void* memory) {
    for (int n = 0; n < nodes.points(); ++n) {
      const Index3 node = nodes.point(n);
      const double distance = job.medium.velocity(node[0], node[1], node[2]) * tau;
      static_cast<Real*>(memory)[n] =
          static_cast<Real>(source_weight(problem, node) * distance * distance);
    }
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
  for (int r = 0; r <= setup.radius; ++r) {
    setup.weights[r] = static_cast<Real>(r == 0 ? 3 * weights[0] : weights[r]);
  }
  setup.source = domain.share_of(source_nodes(problem));
  setup.receivers = domain.share_of(receiver_nodes(problem));
  const Box grid{{0, 0, problem.has_free_surface ? -depth : 0}, domain.grid};
  setup.nonzero = grid.within(domain.owned.grown(depth)).seen_from(domain.owned.low);

  setup.plan = stencil::plan_fields(device, sizeof(Real), sides, depth, halo.buffer_size);
  std::vector<std::size_t>& sizes = setup.plan.sizes;
  sizes.resize(traces + 1);
  sizes[courant] = sizes[current];
  sizes[corrected] = problem.scheme == Scheme::ot4 ? sizes[current] : 0;
  for (int axis = 0; axis < 3; ++axis) sizes[damping_x + axis] = sides[axis] + widest_vector;
  sizes[source] = setup.source.points();
  sizes[traces] = problem.samples() * setup.receivers.points();
  return setup;
}

template <class Real>
Propagator<Real>::Propagator(const Job& job, std::unique_ptr<Backend<Real>> backend)
    : job_(job), backend_(std::move(backend)), halo_(job.halo, backend_->fields()) {
  write_coefficients<Real>(job, backend_->fields());
}

template <class Real>
void Propagator<Real>::set_level(Array level, Start start) {
  const Box grid = Box{{}, job_.domain.grid}.seen_from(job_.domain.owned.low);
  stencil::fill<Real>(fields(), level, start == Start::noise ? fields().layout().owned() : Box{},
                      [&](int i, int j, int k) { return noise_at(grid.position(i, j, k)); });
}

template <class Real>
void Propagator<Real>::start() {
  for (const Array level : {current, other}) set_level(level, job_.problem.start);
  reflect_top();
}

template <class Real>
void Propagator<Real>::update(const Box& box) {
  if (job_.problem.scheme == Scheme::ot2) return backend_->sweep(Pass::ot2, box);
  backend_->sweep(Pass::correction, box.grown(job_.problem.radius()));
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
  halo_.exchange_and([&](const Box& box) { update(box); });
  {
    SONDE_SCOPE("sources_and_receivers");
    backend_->inject_and_record(static_cast<Real>(wavelet(job_.problem, number)), number);
  }
  fields().swap_levels();
  reflect_top();
}

template <class Real>
stencil::Stored Propagator<Real>::stored_traces(std::uint64_t samples) const {
  const Box all = receiver_nodes(job_.problem);
  const Box mine = all.within(job_.domain.owned);
  const auto over_time = [](const Box& nodes, std::uint64_t rows) {
    return Box{{0, nodes.low[0], nodes.low[1]},
               {static_cast<int>(rows), nodes.high[0], nodes.high[1]}};
  };
  const Box whole = over_time(all, samples);
  return {"/traces", traces, stencil::shape_of(whole.sides()),
          stencil::block_of(over_time(mine, mine.empty() ? 0 : samples), whole,
                            over_time(mine, job_.problem.samples()))};
}

template <class Real>
std::vector<stencil::Stored> Propagator<Real>::state(std::uint64_t steps) const {
  const Box grid{{}, job_.domain.grid};
  const Layout& layout = backend_->fields().layout();
  return {stencil::stored_field("/current", current, grid, job_.domain, layout),
          stencil::stored_field("/previous", other, grid, job_.domain, layout),
          stored_traces(steps + 1)};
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
      update(fields().layout().owned());
      fields().wait();
    };
    seconds.push_back(miniapp::time_runs(
                          3, [] {}, sweep)
                          .min);
  }
  const std::size_t best = std::ranges::min_element(seconds) - seconds.begin();
  backend_->use_tuning(best);
  return names[best];
}

template Setup<float> set_up(const Job&, const miniapp::Device&);
template Setup<double> set_up(const Job&, const miniapp::Device&);
stencil::Work work_of(const Problem& problem) {
  const std::uint64_t bytes = problem.precision == Precision::float32 ? 4 : 8;
  const std::uint64_t stencil = laplacian_flops(problem.radius());
  // A step reads u, the level before and the velocity, and writes u'. OT4 first reads u and the
  // velocity to write w, and then reads that too.
  if (problem.scheme == Scheme::ot2) return {4 * bytes, stencil + advance_flops};
  return {8 * bytes, 2 * stencil + advance_flops + correct_flops};
}

template class Propagator<float>;
template class Propagator<double>;

}  // namespace acoustic
