#include "miniapps/xsbench/data_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sonde/sonde.hpp>
#include <utility>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/checksum.hpp"
#include "miniapps/common/hdf5/shared_file.hpp"

namespace xsbench {
namespace {

namespace hdf5 = miniapp::hdf5;

const hdf5::Format format{"sonde-xsbench-data", 1};

struct Table {
  std::string dataset;
  hdf5::Shape shape;
  hdf5::Type type;
  void* memory;

  [[nodiscard]] std::uint64_t checksum() const {
    return hdf5::checksum(shape, hdf5::whole(shape), type, memory);
  }
};

std::vector<Table> tables_of(const Dataset& data) {
  static_assert(sizeof(Point) == (1 + channel_count) * sizeof(double));
  const auto count = [](int number) { return static_cast<std::uint64_t>(number); };
  const hdf5::Shape lists{material_count, count(longest_list(data.problem.nuclides))};
  const Materials& materials = data.materials;
  return {{"/list_sizes", {material_count}, hdf5::Type::int32, materials.list_sizes.data()},
          {"/list_nuclides", lists, hdf5::Type::int32, materials.list_nuclides.data()},
          {"/concentrations", lists, hdf5::Type::float64, materials.concentrations.data()},
          {"/points",
           {count(data.problem.nuclides), count(data.problem.points), 1 + channel_count},
           hdf5::Type::float64,
           data.points.data()}};
}

miniapp::Values sizes_of(const Problem& problem) {
  return {{"nuclides", static_cast<std::uint64_t>(problem.nuclides)},
          {"points", static_cast<std::uint64_t>(problem.points)}};
}

bool has_sound_points(const DataView& data, int nuclide) {
  const Point* first = data.points_of(nuclide);
  const Point* last = first + data.points_per_nuclide - 1;
  // An empty interval is never chosen, except at the ends, which extrapolate.
  if (first[0].energy == first[1].energy || last[-1].energy == last[0].energy) return false;
  double before = -HUGE_VAL;
  return std::ranges::all_of(
      std::span(data.points_of(nuclide), data.points_per_nuclide), [&](const Point& point) {
        return std::exchange(before, point.energy) <= point.energy && point.energy >= 0 &&
               point.energy <= 1 &&
               std::ranges::all_of(point.xs, [](double xs) { return std::isfinite(xs); });
      });
}

/// The searches rely on this, and a file with right checksums may still come from elsewhere.
void require_sound(const std::string& path, const DataView& data) {
  const auto refuse = [&](const std::string& why) {
    throw miniapp::BadInput(fmt::format("'{}' is damaged: {}", path, why));
  };
  for (int material = 0; material < material_count; ++material) {
    const int size = data.list_sizes[material];
    if (size < 1 || size > data.max_list)
      refuse(fmt::format("material {} has {} nuclides", material, size));
    for (int entry = material * data.max_list; entry < material * data.max_list + size; ++entry) {
      const int nuclide = data.list_nuclides[entry];
      if (nuclide >= 0 && nuclide < data.nuclides && std::isfinite(data.concentrations[entry]))
        continue;
      refuse(fmt::format("material {} has {} of nuclide {}", material, data.concentrations[entry],
                         nuclide));
    }
  }
  int first_unsound = data.nuclides;
#pragma omp parallel for reduction(min : first_unsound)
  for (int nuclide = 0; nuclide < data.nuclides; ++nuclide) {
    if (!has_sound_points(data, nuclide)) first_unsound = std::min(first_unsound, nuclide);
  }
  if (first_unsound == data.nuclides) return;
  refuse(fmt::format("nuclide {} needs finite values, at energies that rise within 0 to 1",
                     first_unsound));
}

}  // namespace

void write_data(const std::string& path, const Dataset& data) {
  SONDE_SCOPE("write_data");
  const hdf5::SharedFile file(path, format, sizes_of(data.problem));
  file.edit([&](const hdf5::File& first_ranks) {
    for (const Table& table : tables_of(data)) {
      first_ranks.create(table.dataset, table.shape, table.type);
      first_ranks.write(table.dataset, hdf5::whole(table.shape), table.type, table.memory);
      first_ranks.set(table.dataset, {{"checksum", table.checksum()}});
    }
  });
  file.publish();
}

void read_data(const std::string& path, const Dataset& data) {
  SONDE_SCOPE("read_data");
  miniapp::together([&] {
    const hdf5::File file(path, hdf5::File::Mode::read);
    hdf5::require_format(file, format);
    hdf5::require_attributes(file, sizes_of(data.problem));
    for (const Table& table : tables_of(data)) {
      hdf5::require_shape(file, table.dataset, table.shape);
      const std::uint64_t expected = hdf5::count_in(file, table.dataset, "checksum");
      file.read(table.dataset, hdf5::whole(table.shape), table.type, table.memory);
      hdf5::require_checksum(file, table.dataset, expected, table.checksum());
    }
    require_sound(path, data.view());
  });
}

}  // namespace xsbench
