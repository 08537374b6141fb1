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

/// The first directory that is named is used; if there is none, or its disk is nearly full, the
/// temporary directory is.
void prefer(const std::filesystem::path& directory);

/// Nothing if the file has had its share of the disk, or is lost. Thread-safe.
std::optional<Extent> write(std::span<const std::uint64_t> words) noexcept;

/// Empties the file for good if the program has nearly filled the rest of the disk, where no trace
/// would then fit. write() also calls it. Thread-safe.
void make_way() noexcept;

/// Throws std::runtime_error.
std::vector<std::uint64_t> read(Extent extent);

}  // namespace sonde::core::spill
