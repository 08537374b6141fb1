#include "miniapps/acoustic/results.hpp"

#include <sonde/sonde.hpp>

#include "miniapps/acoustic/survey.hpp"

namespace acoustic {
namespace {

namespace hdf5 = miniapp::hdf5;

template <class Real>
void add_velocities(const Job& job, const hdf5::SharedFile& file) {
  const Box physical = job.problem.physical();
  const Box mine = physical.within(job.domain.owned);
  const miniapp::HostArray<Real> values(mine.points());
#pragma omp parallel for collapse(2)
  for (int i = mine.low[0]; i < mine.high[0]; ++i) {
    for (int j = mine.low[1]; j < mine.high[1]; ++j) {
      for (int k = mine.low[2]; k < mine.high[2]; ++k) {
        values[mine.position(i, j, k)] = static_cast<Real>(job.medium.velocity(i, j, k));
      }
    }
  }
  file.add("/velocity", stencil::shape_of(job.problem.shape), {{"units", "km/s"}},
           stencil::block_of(mine, physical, mine), hdf5::type_of<Real>, values.data());
}

void add_survey(const Problem& problem, const hdf5::File& file) {
  const auto add = [&](const std::string& dataset, const char* units, auto value) {
    std::vector<double> values(problem.samples());
    for (std::size_t n = 0; n < values.size(); ++n) values[n] = value(n);
    file.create(dataset, {values.size()}, hdf5::Type::float64);
    file.write(dataset, hdf5::whole({values.size()}), hdf5::Type::float64, values.data());
    file.set(dataset, {{"units", units}});
  };
  add("/time", "ms", [&](std::size_t n) { return static_cast<double>(n) * problem.dt; });
  add("/wavelet", "1", [&](std::size_t n) { return wavelet(problem, n); });
  const auto source_at = [&](int axis) {
    return (source_position(problem, axis) - problem.physical().low[axis]) * problem.spacing;
  };
  const int receiver_k = receiver_nodes(problem).low[2] - problem.physical().low[2];
  file.set("/", {{"length_units", "m"},
                 {"time_units", "ms"},
                 {"source_x", source_at(0)},
                 {"source_y", source_at(1)},
                 {"source_z", source_at(2)},
                 {"receiver_z", receiver_k * problem.spacing}});
}

}  // namespace

stencil::SnapshotKind snapshot_kind(const Job& job, const Layout& layout) {
  // The first step starts from sample 1.
  const auto time_after = [dt = job.problem.dt](std::uint64_t steps) {
    return static_cast<double>(steps + 1) * dt;
  };
  return {stencil::stored_field("wavefield", current, job.problem.physical(), job.domain, layout),
          job.problem.spacing,
          time_after,
          {{"units", "1"}, {"time_units", "ms"}},
          {{"velocity", "/velocity"}}};
}

template <class Real>
void finish_output(const Job& job, const Propagator<Real>& propagator,
                   const stencil::Output& output) {
  SONDE_SCOPE("write_output");
  const Problem& problem = job.problem;
  const stencil::Stored stored = propagator.stored_traces(problem.samples());
  output.add(stored, {{"units", "1"}, {"axes", "time, x, y"}});
  output.file().edit([&](const hdf5::File& file) { add_survey(problem, file); });
  if (output.last_snapshot() > 0) add_velocities<Real>(job, output.file());
  output.publish({{0,
                   stored.shape,
                   {problem.dt, problem.spacing, problem.spacing},
                   {{"traces", stored.dataset}}}});
}

template void finish_output(const Job&, const Propagator<float>&, const stencil::Output&);
template void finish_output(const Job&, const Propagator<double>&, const stencil::Output&);

}  // namespace acoustic
