// What a reader must be told, in the text reports and on the web page alike.
#pragma once

#include <string>
#include <vector>

#include "model/summary.hpp"

namespace sonde::output {

/// One sentence for each thing that a reader must know before trusting the figures.
std::vector<std::string> notes(const model::Summary& summary);

/// A sentence on what the rules of advice had to look at.
std::string coverage_of(const model::Summary& summary);

/// A finding's own, and in a job which ranks have it.
std::string evidence_of(const model::Finding& finding, const model::Summary& summary);

/// Whole sentences on why a bound is not named, and why a rate is above its ceiling. The summary is
/// that of analysis::roofline_of().
std::vector<std::string> roofline_notes(const model::Summary& summary);

}  // namespace sonde::output
