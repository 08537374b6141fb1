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

/// What the reader of a table file passed over or assumed, and how the profiles differ from it.
std::vector<std::string> reading_notes(const input::Saved& saved);

/// The metrics and the channels of a table file that its profiles have no place for.
std::vector<std::string> left_behind(const input::Saved& saved);

/// Puts the notes among the metadata, where files and pages find them.
void store_notes(const std::vector<std::string>& notes, input::Saved& saved);

/// Throws BadInput for a recipe that needs a running program.
std::string replay(const config::Report& report, const input::Saved& saved);

}  // namespace sonde::cli
