// Reading the trace that event-trace writes, a line at a time, so that it may be of any size.
#pragma once

#include <filesystem>

#include "analysis/timeline.hpp"

namespace sonde::input {

bool is_trace(std::string_view start);

/// Throws as load() does.
analysis::Timeline load_timeline(const std::filesystem::path& path);

}  // namespace sonde::input
