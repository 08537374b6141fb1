#include "miniapps/stencil/checkpoint.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/checksum.hpp"
#include "miniapps/common/hdf5/shared_file.hpp"
#include "miniapps/common/world.hpp"

namespace stencil {
namespace {

namespace hdf5 = miniapp::hdf5;

const hdf5::Format format{"sonde-checkpoint", 1};

void load(const hdf5::File& file, const Stored& stored, Fields& fields) {
  const hdf5::Type type = stored_type(fields);
  std::uint64_t expected = 0;
  std::uint64_t share = 0;
  miniapp::together([&] {
    hdf5::require_shape(file, stored.dataset, stored.shape);
    expected = hdf5::count_in(file, stored.dataset, "checksum");
    fields.write(stored.array, [&](void* memory) {
      file.read(stored.dataset, stored.block, type, memory);
      share = hdf5::checksum(stored.shape, stored.block, type, memory);
    });
  });
  hdf5::require_checksum(file, stored.dataset, expected, miniapp::world::sum(share));
}

}  // namespace

void save_checkpoint(const std::string& path, Simulation& simulation, std::uint64_t steps_done) {
  SONDE_SCOPE("write_checkpoint");
  simulation.gather();
  miniapp::Values attributes = simulation.identity();
  attributes["steps"] = steps_done;
  const hdf5::SharedFile file(path, format, attributes);
  const hdf5::Type type = stored_type(simulation.fields());
  for (const Stored& stored : simulation.state(steps_done)) {
    simulation.fields().read(stored.array, [&](const void* memory) {
      const std::uint64_t share = hdf5::checksum(stored.shape, stored.block, type, memory);
      file.add(stored.dataset, stored.shape, {{"checksum", miniapp::world::sum(share)}},
               stored.block, type, memory);
    });
  }
  file.publish();
}

std::uint64_t load_checkpoint(const std::string& path, Simulation& simulation,
                              std::uint64_t steps) {
  SONDE_SCOPE("read_checkpoint");
  std::optional<hdf5::File> file;
  std::uint64_t steps_done = 0;
  miniapp::together([&] {
    hdf5::require_format(file.emplace(path, hdf5::File::Mode::read), format);
    require_same_problem(*file, simulation);
    steps_done = hdf5::count_in(*file, "/", "steps");
    if (steps_done <= steps) return;
    throw miniapp::BadInput(
        fmt::format("'{}' has done {} steps, and this run ends after {}", path, steps_done, steps));
  });
  for (const Stored& stored : simulation.state(steps_done))
    load(*file, stored, simulation.fields());
  simulation.resume();
  return steps_done;
}

}  // namespace stencil
