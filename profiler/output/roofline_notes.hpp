// What a reader of the roofline must be told, in the text report and on the web page alike.
#pragma once

#include "model/summary.hpp"

namespace sonde::output {

/// Whole sentences on why a bound is not named, and why a rate is above its ceiling. The summary is
/// that of analysis::roofline_of().
std::vector<std::string> roofline_notes(const model::Summary& summary);

}  // namespace sonde::output
