#include "miniapps/acoustic/medium.hpp"

#include <fmt/core.h>

#include <cmath>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/checksum.hpp"
#include "miniapps/common/hdf5/format.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/simulation.hpp"

namespace acoustic {
namespace {

namespace hdf5 = miniapp::hdf5;
using miniapp::BadInput;

const std::string dataset = "/velocity";
constexpr double too_fast = 100;  // km/s; sound in diamond does 18

/// On the dataset, or else on the file.
std::optional<miniapp::Value> attribute_of(const hdf5::File& file, const std::string& key) {
  const auto value = file.attribute(dataset, key);
  return value ? value : file.attribute("/", key);
}

std::optional<double> spacing_in(const hdf5::File& file) {
  const auto value = attribute_of(file, "spacing");
  if (!value) return std::nullopt;
  double spacing = 0;
  if (const auto* real = std::get_if<double>(&*value)) spacing = *real;
  if (const auto* whole = std::get_if<std::uint64_t>(&*value))
    spacing = static_cast<double>(*whole);
  if (spacing >= min_spacing && spacing <= max_spacing) return spacing;
  throw BadInput(fmt::format("'{}': the spacing must be a number of metres from {} to {}, not '{}'",
                             file.name(), min_spacing, max_spacing, hdf5::to_text(*value)));
}

/// How many of the file's units make 1 km/s.
double unit_in(const hdf5::File& file) {
  const std::string units = hdf5::to_text(attribute_of(file, "units").value_or("km/s"));
  if (units == "km/s" || units == "m/s") return units == "m/s" ? 1000 : 1;
  throw BadInput(fmt::format("'{}': the units must be km/s or m/s, not '{}'", file.name(), units));
}

[[noreturn]] void refuse_velocity(const std::string& path, double value, double unit,
                                  const Index3& point) {
  const std::string why =
      value > 0 && std::isfinite(value)
          ? fmt::format("above {} km/s; for m/s, give {} the attribute units = 'm/s'", too_fast,
                        dataset)
          : "but it must be positive and finite";
  throw BadInput(fmt::format("'{}': the velocity at ({}, {}, {}) is {}, {}", path, point[0],
                             point[1], point[2], value * unit, why));
}

}  // namespace

ModelHeader read_model_header(const std::string& path) {
  const hdf5::File file(path, hdf5::File::Mode::read);
  // Any file with the dataset is a model, such as an --output with snapshots.
  if (file.attribute("/", "format") == miniapp::Value("sonde-model")) {
    hdf5::require_format(file, {"sonde-model", 1});
  }
  const hdf5::Shape shape = file.shape(dataset);
  const auto is_side = [](std::uint64_t side) { return side >= 1 && side <= stencil::max_side; };
  if (shape.size() != 3 || !std::ranges::all_of(shape, is_side) || shape[2] < min_depth) {
    throw BadInput(
        fmt::format("{} in '{}' has the shape {}; it must be (nx, ny, nz), with nz at least {} and "
                    "none above {}",
                    dataset, path, hdf5::to_text(shape), min_depth, stencil::max_side));
  }
  const auto side = [&](int axis) { return static_cast<int>(shape[axis]); };
  return {{side(0), side(1), side(2)}, spacing_in(file)};
}

Medium::Medium(const Problem& problem, const stencil::Domain& domain, const std::string& path) {
  if (problem.model == Model::file) {
    miniapp::together([&] { read(problem, domain, path); });
  } else {
    make_layers(problem);
  }
  max_velocity_ = miniapp::world::max(std::ranges::max(values_.span()));
  checksum_ = miniapp::world::sum(checksum_);
}

void Medium::make_layers(const Problem& problem) {
  block_ = problem.physical().with(0, 0, 1).with(1, 0, 1);
  values_ = miniapp::HostArray<double>(problem.shape[2]);
  for (int k = 0; k < problem.shape[2]; ++k) {
    const int layer =
        problem.model == Model::constant ? 0 : std::min(k / (problem.shape[2] / 3), 2);
    values_[k] = 1.5 + layer;
  }
}

void Medium::read(const Problem& problem, const stencil::Domain& domain, const std::string& path) {
  const Box physical = problem.physical();
  block_ = domain.owned.grown(problem.radius());
  for (int axis = 0; axis < 3; ++axis) {  // never empty, even for a rank that has only padding
    block_.low[axis] = std::clamp(block_.low[axis], physical.low[axis], physical.high[axis] - 1);
    block_.high[axis] = std::clamp(block_.high[axis], physical.low[axis] + 1, physical.high[axis]);
  }
  miniapp::require_bytes("host", block_.points() * sizeof(double), miniapp::available_host_bytes(),
                         "That is for the model alone; try more nodes.");
  values_ = miniapp::HostArray<double>(block_.points());

  const hdf5::File file(path, hdf5::File::Mode::read);
  const double unit = unit_in(file);
  file.read(dataset, stencil::block_of(block_, physical, block_), hdf5::Type::float64,
            values_.data());
  for (std::int64_t n = 0; n < block_.points(); ++n) {
    values_[n] /= unit;
    if (values_[n] > 0 && values_[n] <= too_fast) continue;
    const Index3 corner = block_.seen_from(physical.low).low;
    const auto along = [&](int axis, std::int64_t count) {
      return corner[axis] + static_cast<int>(count % block_.side(axis));
    };
    const std::int64_t row = n / block_.side(2);
    refuse_velocity(path, values_[n], unit,
                    {along(0, row / block_.side(1)), along(1, row), along(2, n)});
  }
  checksum_ = hdf5::checksum(stencil::shape_of(problem.shape),
                             stencil::block_of(physical.within(domain.owned), physical, block_),
                             hdf5::Type::float64, values_.data());
}

}  // namespace acoustic
