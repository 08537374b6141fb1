// The results of miniapps as text and as CSV. Each file keeps a row of its own.
#pragma once

#include <span>

#include "input/result.hpp"

namespace sonde::cli {

/// All that the results have in common, and for several a table of the rest. `files` has a name
/// for each result.
std::string results_report(std::span<const input::Result> results,
                           std::span<const std::string> files);

/// A line of titles and a line of values.
std::string result_as_csv(const input::Result& result);

}  // namespace sonde::cli
