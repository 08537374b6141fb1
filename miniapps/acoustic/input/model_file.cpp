#include "miniapps/acoustic/input/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/hdf5/format.hpp"

namespace acoustic {

std::vector<int> checked_shape(const std::string& what, const std::vector<std::uint64_t>& sides) {
  const auto is_side = [](std::uint64_t side) { return side >= 1 && side <= stencil::max_side; };
  if (sides.size() < 2 || sides.size() > 3 || !std::ranges::all_of(sides, is_side) ||
      sides.back() < min_depth) {
    throw miniapp::BadInput(fmt::format(
        "{} has the shape {}; it must be (nx, ny, nz) or (nx, nz), with nz at least {} and none "
        "above {}",
        what, miniapp::hdf5::to_text(sides), min_depth, stencil::max_side));
  }
  return {sides.begin(), sides.end()};
}

}  // namespace acoustic
