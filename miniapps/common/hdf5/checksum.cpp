#include "miniapps/common/hdf5/checksum.hpp"

#include <fmt/core.h>

#include <cstring>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/scramble.hpp"

namespace miniapp::hdf5 {
namespace {

template <class Bits>
std::uint64_t sum_of(const Shape& shape, const Block& block, const std::byte* memory) {
  const std::size_t last = shape.size() - 1;
  std::uint64_t rows = 1;
  for (std::size_t axis = 0; axis < last; ++axis) rows *= block.count[axis];
  const auto start_of = [&](std::uint64_t row, const Shape& start, const Shape& sides) {
    std::uint64_t position = start[last];
    std::uint64_t stride = sides[last];
    for (std::size_t axis = last; axis-- > 0; stride *= sides[axis]) {
      position += (start[axis] + row % block.count[axis]) * stride;
      row /= block.count[axis];
    }
    return position;
  };
  std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (std::uint64_t row = 0; row < rows; ++row) {
    const std::uint64_t in_file = start_of(row, block.start_in_file, shape);
    const std::uint64_t in_memory = start_of(row, block.start_in_memory, block.memory);
    for (std::uint64_t n = 0; n < block.count[last]; ++n) {
      Bits bits = 0;
      std::memcpy(&bits, memory + (in_memory + n) * sizeof(Bits), sizeof(Bits));
      sum += scramble(bits, in_file + n);
    }
  }
  return sum;
}

}  // namespace

std::uint64_t checksum(const Shape& shape, const Block& block, Type type, const void* memory) {
  const auto* bytes = static_cast<const std::byte*>(memory);
  return type == Type::float64 ? sum_of<std::uint64_t>(shape, block, bytes)
                               : sum_of<std::uint32_t>(shape, block, bytes);
}

void require_checksum(const File& file, const std::string& dataset, std::uint64_t expected,
                      std::uint64_t found) {
  if (found == expected) return;
  throw BadInput(
      fmt::format("'{}' is damaged: {} does not match its checksum", file.name(), dataset));
}

}  // namespace miniapp::hdf5
