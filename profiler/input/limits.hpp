// What readers refuse at once. Each is far above what a real profile needs; docs/formats.md lists
// them.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "model/limits.hpp"

namespace sonde::input {

/// A file that is damaged, too large or of another kind. The message names the place.
struct BadFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace limit {
constexpr std::size_t file_bytes = std::size_t{1} << 30U;
constexpr std::size_t json_depth = 32;
constexpr std::size_t path_depth = model::limit::depth;
constexpr std::size_t name_bytes = std::size_t{1} << 20U;
constexpr std::size_t metrics = 1024;
constexpr std::size_t ranks = std::size_t{1} << 24U;
constexpr std::size_t bare_rows = 1'000'000;  ///< that only lead to a record, beyond four for each
}  // namespace limit

}  // namespace sonde::input
