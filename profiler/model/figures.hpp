// A figure is a number that is read many times for one path: the time of an iteration, or a count
// that the program gives. Each statistic of its readings is a metric.
#pragma once

#include "model/metric.hpp"

namespace sonde::model {

namespace feature {
constexpr Features values = feature_of("values");
constexpr Features loop_stats = feature_of("loop_stats");
constexpr Features io = feature_of("io");
constexpr Features comm_stats = feature_of("comm_stats");
}  // namespace feature

/// The metrics of a figure: its sum alone, or its sum, least, most and count, in that order.
using Figure = std::vector<Metric>;

/// The figures that Sonde measures by itself.
namespace figure {
constexpr const char* iteration_time = "iteration_time";
constexpr const char* bytes_read = "io.bytes.read";
constexpr const char* bytes_written = "io.bytes.written";
// Read once for each visit:
constexpr const char* sends = "comm.sends";
constexpr const char* receives = "comm.receives";
constexpr const char* collectives = "comm.collectives";
constexpr const char* destinations = "comm.destinations";
constexpr const char* origins = "comm.origins";
// Read once for each message:
constexpr const char* sent_size = "comm.sent_size";
constexpr const char* received_size = "comm.received_size";
}  // namespace figure

/// Those figures, by name.
const std::map<std::string_view, Figure>& builtin_figures();

/// The program's name for a figure, with `user.` before it if reports use the name themselves.
std::string program_figure_name(std::string_view name);

/// The sum has the figure's name.
Figure program_count(std::string_view name);

/// The largest value has the figure's name; the others are NAME.sum, NAME.min and NAME.count.
Figure program_value(std::string_view name, Shown shown);

/// The metric with the sum, the least or the most of a figure's readings.
std::optional<MetricId> find_statistic(const Metrics& metrics, const std::string& figure,
                                       Statistic statistic);

}  // namespace sonde::model
