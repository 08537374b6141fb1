// The forms of `sonde diff`. Without `all`, the tables leave out paths that are short and
// unchanged.
#pragma once

#include "analysis/compare.hpp"

namespace sonde::output {

std::string comparison_text(const analysis::Comparison& comparison, bool all);
std::string comparison_markdown(const analysis::Comparison& comparison, bool all);
/// It always has every path. See docs/formats.md.
std::string comparison_json(const analysis::Comparison& comparison, bool all);

}  // namespace sonde::output
