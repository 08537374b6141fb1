// Making reports of a saved profile, as the run could have.
#pragma once

#include "config/configuration.hpp"
#include "input/saved.hpp"

namespace sonde::cli {

/// Throws BadInput or Help.
config::Configuration configure(const std::string& text);

bool has_gpu_times(const input::Saved& saved);

/// The options that show every row and every figure that the profiles have.
std::string all_options(const input::Saved& saved);

/// Throws BadInput for a recipe that needs a running program.
std::string replay(const config::Report& report, const input::Saved& saved);

}  // namespace sonde::cli
