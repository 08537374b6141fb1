// How much a process measures apart. The excess is folded into rows with the names below.
#pragma once

#include <cstddef>
#include <string_view>

namespace sonde::model::limit {

constexpr std::size_t depth = 100'000;  ///< with the folded row
constexpr std::size_t paths = 2'000'000;
constexpr std::size_t name_bytes = std::size_t{1} << 16U;
constexpr std::size_t all_name_bytes = std::size_t{1} << 28U;

constexpr std::string_view too_deep = "(too deep)";
constexpr std::string_view too_many = "(too many paths)";
constexpr std::string_view too_long = "(name too long)";

constexpr bool is_folded(std::string_view name) {
  return name == too_deep || name == too_many || name == too_long;
}

}  // namespace sonde::model::limit
