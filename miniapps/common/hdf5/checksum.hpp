// A checksum of a dataset that any number of ranks can compute in parts.
#pragma once

#include "miniapps/common/hdf5/file.hpp"

namespace miniapp::hdf5 {

/// A block's share of the sum, modulo 2^64, of scramble(bits, n) for each element, where n is its
/// row-major position in the dataset.
std::uint64_t checksum(const Shape& shape, const Block& block, Type type, const void* memory);

/// Throws BadInput unless they are equal.
void require_checksum(const File& file, const std::string& dataset, std::uint64_t expected,
                      std::uint64_t found);

}  // namespace miniapp::hdf5
