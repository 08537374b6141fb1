// How a profile tells which clock its samples have.
#pragma once

#include "model/profile.hpp"

namespace sonde::model::sample_clock {

// The key of the metadata, and its values.
constexpr const char* key = "sample.clock";
constexpr const char* cpu = "cpu";
constexpr const char* wall = "wall";
/// Only in a profile that has just been measured, and never in a report or a file.
constexpr const char* both = "cpu+wall";

/// In a profile of both clocks, this marks what only the wall clock has: it is the detail of the
/// thread above such samples, and the source of the notes on them.
constexpr const char* off_cpu = "off_cpu";

inline std::string_view of(const Measurement& measurement) {
  const auto found = measurement.metadata.find(key);
  return found != measurement.metadata.end() ? std::string_view(found->second) : cpu;
}

}  // namespace sonde::model::sample_clock
