// Making reports of a saved profile, as the run could have.
#pragma once

#include "config/configuration.hpp"
#include "input/saved.hpp"

namespace sonde::cli {

/// Throws BadInput or Help.
config::Configuration configure(const std::string& text);

bool has_gpu_times(const input::Saved& saved);
bool has_samples(const input::Saved& saved);

/// The options that show every row and every figure that the profiles have.
std::string all_options(const input::Saved& saved);

/// Adds the metrics of the profiles that are shown by default, and that no option above shows.
void show_added_metrics(const input::Saved& saved, config::Report& report);

/// What the reader of a table file passed over or assumed, and how the profiles differ from it.
std::vector<std::string> reading_notes(const input::Saved& saved);

/// The titles of the metrics of a table file that are among `metrics`, and its channels.
std::vector<std::string> titles_of(const input::Saved& saved,
                                   const std::vector<std::size_t>& metrics);

/// Puts the notes among the metadata, where files and pages find them.
void store_notes(const std::vector<std::string>& notes, input::Saved& saved);

/// Throws BadInput for a recipe that needs a running program.
std::string replay(const config::Report& report, const input::Saved& saved);

}  // namespace sonde::cli
