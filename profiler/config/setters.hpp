// The ways in which a row of the table of options changes the settings.
#pragma once

#include "config/catalog.hpp"
#include "config/values.hpp"

namespace sonde::config {

using Apply = decltype(Option::apply);

/// The recipes that can show any metric of a region.
constexpr unsigned of_regions = region_table | table_file | lossless | web_page;

/// With false, a report that shows the metrics unasked leaves them out.
inline Apply show(const std::vector<std::string>& metrics) {
  return [=](Settings& settings, const std::string& value) {
    model::MetricNames& asked = settings.options.metrics;
    (to_bool(value) ? asked.names : asked.hidden).insert(metrics.begin(), metrics.end());
  };
}

/// Stores what `parse` makes of the value at the end of a chain of members of the settings.
template <class Parse, class... Members>
Apply set(Parse parse, Members... members) {
  return [=](Settings& settings, const std::string& value) {
    (settings.*....*members) = parse(value);
  };
}

Apply set_option(auto parse, auto... members) { return set(parse, &Settings::options, members...); }

inline Apply by(bool output::Breakdown::*flag) {
  return set_option(to_bool, &output::Options::by, flag);
}

inline Apply ask(model::Features source) {
  return [=](Settings& settings, const std::string& value) {
    if (to_bool(value)) settings.asked |= source;
  };
}

inline auto whole_from(long long least) {
  return [=](const std::string& value) { return to_whole(value, least); };
}

/// The rows of the table that choose Caliper's columns. `caliper_options.cpp` has them.
std::vector<Option> caliper_options();

}  // namespace sonde::config
