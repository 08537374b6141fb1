// The -P option.
#pragma once

#include <sonde/sonde.hpp>

#include "miniapps/common/device.hpp"

namespace miniapp {

/// Checks the configuration, before any work. Nothing if it was `help`, which has been printed.
/// Throws if it is wrong, or asks for a GPU where there is none. The manager is not yet started;
/// once it is, it writes its reports when it is destroyed.
std::optional<sonde::ConfigManager> configure_profiler(const CommonOptions& options);

}  // namespace miniapp
