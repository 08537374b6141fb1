// The file of metadata(file=NAME.json).
#pragma once

#include <string>

#include "model/profile.hpp"

namespace sonde::config {

/// The keys of nested objects are joined by points, and any value but a string is kept as JSON.
/// Throws ConfigError.
model::Metadata read_metadata_file(const std::string& path);

}  // namespace sonde::config
