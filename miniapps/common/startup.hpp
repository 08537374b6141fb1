// What every miniapp does with the common options, before any work.
#pragma once

#include <sonde/sonde.hpp>

#include "miniapps/common/result.hpp"

namespace miniapp {

struct Startup {
  JsonOutput json;
  /// Not yet started. Once it is, it writes its reports when it is destroyed.
  sonde::ConfigManager profiler;
  Device device;
};

/// Checks --json and -P, and chooses the device. Nothing after `-P help`, which has been answered.
/// Every rank calls this, and if it throws on one it throws on all.
std::optional<Startup> start_up(const CommonOptions& options,
                                std::span<const std::string_view> backends = all_backends);

}  // namespace miniapp
