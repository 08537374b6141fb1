// Where a subcommand's result goes.
#pragma once

#include <filesystem>
#include <string_view>

namespace sonde::cli {

/// Throws BadInput if writing `output` would replace `input`.
void protect(const std::filesystem::path& input, const std::filesystem::path& output);

/// Throws std::runtime_error if stdout does not take it.
void print(std::string_view text);

/// Replaces a file, or prints for `-`.
void put(const std::filesystem::path& output, std::string_view content);

}  // namespace sonde::cli
