// The figures that a profile made from a table file does not have. Reports show them as n/a.
#pragma once

#include <string_view>

#include "model/profile.hpp"

namespace sonde::model::lack {

/// In the metadata of every such profile: the words below that apply, with spaces between.
/// There, a row with no thread has no time.
constexpr const char* key = "sonde.lacks";

/// Some paths have no exclusive time in the file. Where none follows from it, it is not 0.
constexpr std::string_view own_times = "own_times";
constexpr std::string_view calls = "calls";
constexpr std::string_view iterations = "iterations";
constexpr std::string_view launches = "launches";  ///< how often each kernel ran
constexpr std::string_view copied_bytes = "copied_bytes";
constexpr std::string_view details = "details";  ///< messages, memory, and times of single visits

inline bool in(const Metadata& metadata, std::string_view word) {
  const auto found = metadata.find(key);
  return found != metadata.end() && found->second.find(word) != std::string::npos;
}

}  // namespace sonde::model::lack
