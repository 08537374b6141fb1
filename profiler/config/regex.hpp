// The regex() of a filter.
#pragma once

#include <string>

#include "analysis/filter.hpp"

namespace sonde::config {

/// Tests whether a POSIX extended expression matches the whole of a name, byte by byte. Unless
/// it has a back-reference or a word boundary, the time is linear in the name's length, and the
/// stack does not grow with it.
/// Throws ConfigError for an expression that is wrong or too large.
analysis::NameTest whole_match(const std::string& pattern);

}  // namespace sonde::config
