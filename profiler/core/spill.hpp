// The process's one scratch file for events. It has no name, so nothing is ever left behind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace sonde::core::spill {

struct Extent {
  std::uint64_t offset;
  std::size_t words;
};

/// The first directory that is named is used; failing that, the temporary one.
void prefer(const std::filesystem::path& directory);

/// Nothing if the disk is full or the file is lost. Thread-safe.
std::optional<Extent> write(std::span<const std::uint64_t> words) noexcept;

/// Throws std::runtime_error.
std::vector<std::uint64_t> read(Extent extent);

}  // namespace sonde::core::spill
