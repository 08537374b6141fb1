// The types of option values. Each function throws ConfigError for a value not of its type.
#pragma once

#include <string>

#include "analysis/filter.hpp"
#include "model/profile.hpp"

namespace sonde::config {

bool to_bool(const std::string& value);

std::size_t to_whole(const std::string& value, long long least,
                     long long most = std::numeric_limits<long long>::max());

/// From seconds, which may have a fraction.
std::uint64_t to_nanoseconds(const std::string& value);

/// From a percentage, with or without its sign.
double to_share(const std::string& value);

/// A list of names, `match(names)`, `startswith(prefixes)` and `regex(pattern)`.
analysis::NameTest to_name_test(const std::string& value);

/// Adds a list of names of metrics, or `all`.
void add_metric_names(const std::string& value, model::MetricNames& metrics);

/// `key=value,...`, or `file=NAME.json` with an optional `keys="a,b.c"`.
model::Metadata to_metadata(const std::string& value);

/// Tests whether a POSIX extended expression matches the whole of a name, byte by byte. Unless
/// it has a back-reference or a word boundary, the time is linear in the name's length, and the
/// stack does not grow with it.
/// Throws ConfigError for an expression that is wrong or too large.
analysis::NameTest whole_match(const std::string& pattern);

}  // namespace sonde::config
