#include "miniapps/acoustic/medium.hpp"

#include <fmt/format.h>

#include <cmath>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/checksum.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/simulation.hpp"

namespace acoustic {
namespace {

namespace hdf5 = miniapp::hdf5;
using miniapp::BadInput;

[[noreturn]] void refuse_velocity(const ModelFile& file, double value,
                                  const std::vector<int>& point) {
  const std::string why = value > 0 && std::isfinite(value)
                              ? fmt::format("above {} km/s{}", too_fast, file.advice_on_units)
                              : "but it must be positive and finite";
  throw BadInput(fmt::format("'{}': the velocity at ({}) is {}, {}", file.path,
                             fmt::join(point, ", "), value * file.unit, why));
}

}  // namespace

Medium::Medium(const Problem& problem, const stencil::Domain& domain, const ModelFile& file) {
  if (problem.model == Model::file) {
    miniapp::together([&] { read(problem, domain, file); });
  } else {
    make_layers(problem);
  }
  max_velocity_ = miniapp::world::max(std::ranges::max(values_.span()));
  min_velocity_ = -miniapp::world::max(-std::ranges::min(values_.span()));
  if (!domain.is_whole()) checksum_ = miniapp::world::sum(checksum_);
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

void Medium::read(const Problem& problem, const stencil::Domain& domain, const ModelFile& file) {
  const Box physical = problem.physical();
  block_ = domain.owned.grown(problem.radius());
  for (int axis = 0; axis < 3; ++axis) {  // never empty, even for a rank that has only padding
    block_.low[axis] = std::clamp(block_.low[axis], physical.low[axis], physical.high[axis] - 1);
    block_.high[axis] = std::clamp(block_.high[axis], physical.low[axis] + 1, physical.high[axis]);
  }
  miniapp::require_bytes("host", block_.points() * sizeof(double), miniapp::available_host_bytes(),
                         "That is for the model alone; try more nodes.");
  values_ = miniapp::HostArray<double>(block_.points());

  file.read(block_.seen_from(physical.low), values_.data());
  for (std::int64_t n = 0; n < block_.points(); ++n) {
    values_[n] /= file.unit;
    if (values_[n] > 0 && values_[n] <= too_fast) continue;
    const Index3 corner = block_.seen_from(physical.low).low;
    const auto along = [&](int axis, std::int64_t count) {
      return corner[axis] + static_cast<int>(count % block_.side(axis));
    };
    const std::int64_t row = n / block_.side(2);
    const Index3 point{along(0, row / block_.side(1)), along(1, row), along(2, n)};
    refuse_velocity(file, values_[n], problem.along_axes(point));
  }
  checksum_ = hdf5::checksum(stencil::shape_of(problem.shape),
                             stencil::block_of(physical.within(domain.owned), physical, block_),
                             hdf5::Type::float64, values_.data());
}

}  // namespace acoustic
