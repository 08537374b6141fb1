// Making reports of a saved profile, as the run could have.
#pragma once

#include "config/configuration.hpp"
#include "input/saved.hpp"

namespace sonde::cli {

/// Throws BadInput or Help.
config::Configuration configure(const std::string& text);

/// The options that show every row and every figure that the profiles have.
std::string all_options(const input::Saved& saved);

/// Throws BadInput for a recipe that needs a running program.
std::string replay(const config::Report& report, const input::Saved& saved);

/// Throws BadInput if writing `output` would replace `input`.
void protect(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws std::runtime_error if stdout does not take it.
void print(std::string_view text);

/// Replaces a file, or prints for `-`.
void put(const std::filesystem::path& output, std::string_view content);

}  // namespace sonde::cli
