// What a reader of the roofline must be told, in the text report and on the web page alike.
#pragma once

#include "model/sheet.hpp"

namespace sonde::output {

/// Whole sentences on why a bound is not named, and why a rate is above its ceiling. The sheet is
/// that of analysis::roofline_of().
std::vector<std::string> roofline_notes(const model::Sheet& sheet);

}  // namespace sonde::output
