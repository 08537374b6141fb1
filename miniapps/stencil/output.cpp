#include "miniapps/stencil/output.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"

namespace stencil {
namespace {

namespace hdf5 = miniapp::hdf5;

const hdf5::Format format{"sonde-output", 1};

miniapp::Values with(miniapp::Values values, const miniapp::Values& more) {
  values.insert(more.begin(), more.end());
  return values;
}

/// Opens `path` if it is an output of that problem and has snapshots.
void open_earlier(const std::string& path, const miniapp::Values& identity,
                  std::optional<hdf5::File>& file) {
  try {
    hdf5::require_format(file.emplace(path, hdf5::File::Mode::read), format);
    hdf5::require_attributes(*file, identity);
    if (!file->has("/snapshots")) file.reset();
  } catch (const std::runtime_error&) {
    file.reset();
  }
}

}  // namespace

Output::Output(const std::string& path, Simulation& simulation, std::uint64_t steps,
               SnapshotKind kind)
    : path_(path),
      simulation_(simulation),
      kind_(std::move(kind)),
      file_(path, format, with(simulation.identity(), {{"steps", steps}})) {}

bool Output::has_snapshots() const { return miniapp::world::max(frames_.empty() ? 0 : 1) > 0; }

void Output::add(const Stored& stored, const miniapp::Values& attributes) const {
  Fields& fields = simulation_.fields();
  fields.read(stored.array, [&](const void* memory) {
    file_.add(stored.dataset, stored.shape, attributes, stored.block, stored_type(fields), memory);
  });
}

void Output::add_frame(std::uint64_t steps, const std::string& dataset) {
  Frame& frame = frames_.emplace_back(Frame{kind_.time_after(steps), kind_.field.shape,
                                            std::vector(3, kind_.spacing), kind_.beside});
  frame.quantities.insert(frame.quantities.begin(), {kind_.field.dataset, dataset});
}

void Output::add_snapshot(std::uint64_t steps) {
  SONDE_SCOPE("write_snapshot");
  Stored snapshot = kind_.field;
  snapshot.dataset = fmt::format("/snapshots/{:010}", steps);
  add(snapshot, with(kind_.attributes, {{"steps", steps}, {"time", kind_.time_after(steps)}}));
  add_frame(steps, snapshot.dataset);
}

void Output::keep_snapshots(std::uint64_t steps) {
  file_.edit([&](const hdf5::File& file) {
    std::optional<hdf5::File> earlier;
    open_earlier(path_, simulation_.identity(), earlier);
    if (!earlier) return;
    for (const std::string& name : earlier->members("/snapshots")) {
      const std::string dataset = "/snapshots/" + name;
      const std::uint64_t after = hdf5::count_in(*earlier, dataset, "steps");
      if (after > steps) continue;
      file.copy(*earlier, dataset);
      add_frame(after, dataset);
    }
  });
}

void Output::publish(const std::vector<Frame>& otherwise) const {
  file_.publish();
  miniapp::together([&] {
    if (!miniapp::world::is_first()) return;
    const std::size_t bytes = simulation_.fields().plan().element_bytes;
    sonde::support::replace_file(xdmf_beside(path_),
                                 to_xdmf(path_, frames_.empty() ? otherwise : frames_, bytes));
  });
}

}  // namespace stencil
