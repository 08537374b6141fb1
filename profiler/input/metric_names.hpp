// What the name of a column says about its numbers. Caliper names a result after the operations
// that made it, the last one first: avg#inclusive#sum#time.duration is the mean, over the ranks, of
// the inclusive sum of time.duration. A query may give it an alias, which is then its title.
#pragma once

#include "model/table_file.hpp"

namespace sonde::input {

/// What a profile has a place for.
enum class Quantity { none, time, gpu_time, calls, iterations, to_device, to_host, on_device };

/// Over the ranks. `plain` is one rank's figure, or the total of all.
enum class Statistic { plain, min, avg, max };

/// How the unit of a time is known.
enum class UnitSource {
  stated,  ///< by the file, or by a name such as time.duration.ns
  scaled,  ///< a query has multiplied it by a factor that the file does not record
  title,   ///< only an alias such as `time` says that it is a time
  timer,   ///< time.duration, which is seconds or microseconds, by version and setting
};

struct Meaning {
  Quantity quantity = Quantity::none;
  bool is_inclusive = false;
  Statistic statistic = Statistic::plain;
  UnitSource unit_source = UnitSource::stated;
  double scale = 1;  ///< to nanoseconds or bytes; that of seconds if the unit is not stated
};

Meaning meaning_of(const model::TableFile::Heading& metric);

/// Whether it is Caliper's time from a begin to its end, which any attribute's end has.
bool is_span(const model::TableFile::Heading& metric);

/// How two records of one path and rank become one.
enum class Reduction { add, least, most, mean, if_equal };

Reduction combine_of(const model::TableFile::Heading& metric);

/// Whether Caliper's aggregation made it, or it is a time or a count that Sonde knows.
bool is_metric_name(std::string_view name);

/// Whether it is a number that only tells records apart, such as a thread's id or a timestamp.
bool is_label_name(std::string_view name);

/// Whether it gives the order in which the paths were first visited.
bool is_order(const model::TableFile::Heading& metric);

/// For formats that have one name for a column: titles that differ, and that mean by themselves
/// what they meant with their attribute and unit. They may end in a unit, as `time [usec]` does.
void make_titles_plain(std::vector<model::TableFile::Metric>& metrics);

}  // namespace sonde::input
