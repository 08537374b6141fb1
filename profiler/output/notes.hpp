#pragma once

#include <string>
#include <vector>

#include "model/sheet.hpp"

namespace sonde::output {

/// One sentence for each thing that a reader must know before trusting the figures.
std::vector<std::string> notes(const model::Sheet& sheet);

/// A sentence on what the rules of advice had to look at.
std::string coverage_of(const model::Sheet& sheet);

/// A finding's own, and in a job which ranks have it.
std::string evidence_of(const model::Finding& finding, const model::Sheet& sheet);

}  // namespace sonde::output
