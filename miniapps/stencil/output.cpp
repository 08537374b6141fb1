#include "miniapps/stencil/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"
#include "support/text.hpp"

namespace stencil {
namespace {

namespace hdf5 = miniapp::hdf5;

const hdf5::Format format{"sonde-output", 1, hdf5::Strings::variable};

miniapp::Values with(miniapp::Values values, const miniapp::Values& more) {
  values.insert(more.begin(), more.end());
  return values;
}

std::string snapshot_name(std::uint64_t steps) { return fmt::format("/snapshots/{:010}", steps); }

/// The steps of the whole snapshots in a file; none unless it is an output of that problem.
std::vector<std::uint64_t> snapshots_in(const std::string& path, const Simulation& simulation) {
  std::vector<std::uint64_t> steps;
  if (::access(path.c_str(), R_OK) != 0) return steps;
  try {
    const hdf5::File file(path, hdf5::File::Mode::read);
    hdf5::require_format(file, format);
    require_same_problem(file, simulation);
    if (!file.has("/snapshots")) return steps;
    // A killed run's last snapshot may lack its attributes.
    for (const std::string& name : file.members("/snapshots")) {
      steps.push_back(hdf5::count_in(file, "/snapshots/" + name, "steps"));
    }
  } catch (const miniapp::BadInput& error) {
    if (steps.empty())
      fmt::print("Note: no snapshots are taken over from '{}': {}.\n",
                 sonde::support::printable(path), sonde::support::without_controls(error.what()));
  }
  return steps;
}

}  // namespace

Output::Output(const std::string& path, Simulation& simulation, std::uint64_t steps,
               SnapshotKind kind)
    : path_(path),
      simulation_(simulation),
      kind_(std::move(kind)),
      file_(path, format, with(simulation.identity(), {{"steps", steps}})) {}

std::uint64_t Output::last_snapshot() const {
  return miniapp::world::sum(
      miniapp::world::is_first() && !snapshots_.empty() ? *snapshots_.rbegin() : 0);
}

void Output::add(const Stored& stored, const miniapp::Values& attributes) const {
  Fields& fields = simulation_.fields();
  fields.read(stored.array, [&](const void* memory) {
    file_.add(stored.dataset, stored.shape, attributes, stored.block, stored_type(fields), memory);
  });
}

void Output::add_snapshot(std::uint64_t steps) {
  SONDE_SCOPE("write_snapshot");
  Stored snapshot = kind_.field;
  snapshot.dataset = snapshot_name(steps);
  add(snapshot, kind_.attributes);
  file_.edit([&](const hdf5::File& file) {  // last, so that they mark it as whole
    file.set(snapshot.dataset, {{"steps", steps}, {"time", kind_.time_after(steps)}});
  });
  snapshots_.insert(steps);
  file_.keep();
}

void Output::keep_snapshots(std::uint64_t steps) {
  file_.edit([&](const hdf5::File& file) {
    for (const std::filesystem::path& path : file_.earlier_files()) {
      for (const std::uint64_t after : snapshots_in(path, simulation_)) {
        if (after > steps || !snapshots_.insert(after).second) continue;
        file.copy(hdf5::File(path, hdf5::File::Mode::read), snapshot_name(after));
      }
    }
  });
}

std::vector<Frame> Output::frames() const {
  std::vector<Frame> frames;
  for (const std::uint64_t steps : snapshots_) {
    Frame& frame = frames.emplace_back(
        Frame{kind_.time_after(steps), kind_.field.shape, kind_.spacing, kind_.beside});
    frame.quantities.insert(frame.quantities.begin(), {kind_.field.dataset, snapshot_name(steps)});
  }
  return frames;
}

void Output::publish(const std::vector<Frame>& otherwise) const {
  file_.publish();
  miniapp::together([&] {
    if (!miniapp::world::is_first() || !has_xdmf(path_)) return;
    const std::size_t bytes = simulation_.fields().plan().element_bytes;
    sonde::support::replace_file(xdmf_beside(path_),
                                 to_xdmf(path_, snapshots_.empty() ? otherwise : frames(), bytes));
  });
}

}  // namespace stencil
