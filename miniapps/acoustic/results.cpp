#include "miniapps/acoustic/results.hpp"

#include <sonde/sonde.hpp>
#include <utility>

#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/errors.hpp"

namespace acoustic {
namespace {

namespace hdf5 = miniapp::hdf5;

/// A field of a 2-D grid has no y.
stencil::Stored on_axes(const Problem& problem, const stencil::Stored& field) {
  return problem.is_flat ? field.squeezed(1) : field;
}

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
  const stencil::Stored stored = on_axes(job.problem, {"/velocity",
                                                       {},
                                                       stencil::shape_of(job.problem.shape),
                                                       stencil::block_of(mine, physical, mine)});
  file.add(stored.dataset, stored.shape, {{"units", "km/s"}}, stored.block, hdf5::type_of<Real>,
           values.data());
}

void add_survey(const Problem& problem, const hdf5::File& file) {
  const auto add = [&](const std::string& dataset, const char* units, const hdf5::Shape& shape,
                       const std::vector<double>& values) {
    file.create(dataset, shape, hdf5::Type::float64);
    file.write(dataset, hdf5::whole(shape), hdf5::Type::float64, values.data());
    file.set(dataset, {{"units", units}});
  };
  const auto add_places = [&](const std::string& dataset, const std::vector<Point>& places) {
    std::vector<double> values;
    for (const Point& place : places) {
      for (const int axis : problem.axes()) values.push_back(place[axis]);
    }
    add(dataset, "m", {places.size(), problem.axes().size()}, values);
  };
  const Survey& survey = problem.survey;
  std::vector<double> values(problem.samples());
  for (std::size_t n = 0; n < values.size(); ++n) values[n] = static_cast<double>(n) * problem.dt;
  add("/time", "ms", {values.size()}, values);
  for (double& value : values) value = survey.wavelet.at(value);
  add("/wavelet", "1", {values.size()}, values);

  miniapp::Values attributes{{"length_units", "m"}, {"time_units", "ms"}};
  if (survey.has_shots) {
    add_places("/sources", survey.sources);
  } else {
    for (const int axis : problem.axes())
      attributes[std::string("source_") + axis_names[axis]] = source_of(problem, 0)[axis];
  }
  if (survey.receivers.empty()) {
    attributes["receiver_z"] = receiver_at(problem, 0, 0)[2];
  } else {
    add_places("/receivers", survey.receivers);
  }
  file.set("/", attributes);
}

std::string axes_of_traces(const Problem& problem) {
  const char* receivers = !problem.survey.receivers.empty() ? "receiver"
                          : problem.is_flat                 ? "x"
                                                            : "x, y";
  return (problem.survey.has_shots ? "shot, time, " : "time, ") + std::string(receivers);
}

/// A viewer shows the traces as a grid, on which shots and listed receivers are 1 apart.
std::vector<stencil::Frame> frames_of_traces(const Problem& problem,
                                             const stencil::Stored& stored) {
  if (stored.shape.size() > 3) return {};
  std::vector spacing{problem.dt, problem.survey.receivers.empty() ? problem.spacing[0] : 1,
                      problem.spacing[1]};
  if (problem.survey.has_shots) spacing.insert(spacing.begin(), 1);
  spacing.resize(stored.shape.size());
  return {{0, stored.shape, spacing, {{"traces", stored.dataset}}}};
}

/// Gives a dataset a first axis for the shots. A rank that has no shot gives an empty block.
void add_shot_axis(std::size_t shots, std::optional<std::size_t> shot, stencil::Stored& stored) {
  const auto prepend = [](hdf5::Shape& shape, std::uint64_t size) {
    shape.insert(shape.begin(), size);
  };
  prepend(stored.shape, shots);
  prepend(stored.block.count, shot ? 1 : 0);
  prepend(stored.block.start_in_file, shot.value_or(0));
  prepend(stored.block.start_in_memory, 0);
  prepend(stored.block.memory, 1);
}

stencil::SnapshotKind snapshot_kind(const Job& job, const Layout& layout) {
  const Problem& problem = job.problem;
  // The first step starts from sample 1.
  const auto time_after = [dt = problem.dt](std::uint64_t steps) {
    return static_cast<double>(steps + 1) * dt;
  };
  return {on_axes(problem, stencil::stored_field("wavefield", current, problem.physical(),
                                                 job.domain, layout)),
          problem.along_axes(problem.spacing),
          time_after,
          {{"units", "1"}, {"time_units", "ms"}},
          {{"velocity", "/velocity"}}};
}

}  // namespace

template <class Real>
Results<Real>::Results(const std::string& path, const Job& job, Propagator<Real>& propagator)
    : job_(job), propagator_(propagator) {
  if (path.empty()) return;
  if (!segy::is_named(path)) {
    hdf5_.emplace(path, propagator, job.problem.steps,
                  snapshot_kind(job, propagator.fields().layout()));
    return;
  }
  miniapp::together([&] {
    if (!miniapp::world::is_first()) return;
    segy_ = {partial_.emplace(path).path(), path};
    partial_->reserve(segy::file_bytes(job.problem));
    segy::write_file_headers(segy_, job.problem);
  });
  segy_ = {miniapp::world::from_rank(0, segy_.path), path};
}

template <class Real>
void Results<Real>::add_shots(bool are_last) {
  if (!hdf5_ && segy_.path.empty()) return;
  SONDE_SCOPE("write_output");
  if (hdf5_) return add_to_hdf5(*hdf5_, are_last);
  add_to_segy(are_last);
}

template <class Real>
void Results<Real>::add_to_hdf5(const stencil::Output& output, bool are_last) {
  const Problem& problem = job_.problem;
  const hdf5::SharedFile& file = output.file();
  stencil::Stored stored = stored_traces(job_, problem.samples());
  if (problem.survey.has_shots) add_shot_axis(problem.survey.shots(), propagator_.shot(), stored);
  if (!std::exchange(has_traces_, true)) {
    file.create(stored.dataset, stored.shape, {{"units", "1"}, {"axes", axes_of_traces(problem)}},
                hdf5::type_of<Real>);
  }
  propagator_.fields().read(traces, [&](const void* memory) {
    file.write(stored.dataset, stored.block, hdf5::type_of<Real>, memory);
  });
  if (!are_last) return;
  file.edit([&](const hdf5::File& open) { add_survey(problem, open); });
  if (output.last_snapshot() > 0) add_velocities<Real>(job_, file);
  output.publish(frames_of_traces(problem, stored));
}

/// The ranks write in turn, since neighbouring traces share the blocks of a file system.
template <class Real>
void Results<Real>::add_to_segy(bool are_last) {
  const Box receivers = held_receivers(job_);
  const std::optional<std::size_t> shot = propagator_.shot();
  propagator_.fields().read(traces, [&](const void* memory) {
    for (int turn = 0; turn < miniapp::world::size(); ++turn) {
      miniapp::together([&] {
        if (turn != miniapp::world::rank() || !shot || receivers.empty()) return;
        segy::write_traces(segy_, job_.problem, *shot, receivers, static_cast<const Real*>(memory));
      });
    }
  });
  miniapp::together([&] {
    if (are_last && partial_) partial_->publish();
  });
}

template class Results<float>;
template class Results<double>;

}  // namespace acoustic
