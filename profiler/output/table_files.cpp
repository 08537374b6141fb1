// The recipes that end in a table file: which figures each has.
#include <fmt/format.h>

#include "analysis/tree.hpp"
#include "model/names.hpp"
#include "output/columns.hpp"
#include "output/notes.hpp"

namespace sonde::output {
namespace {

using model::FrameKind;
using model::TableFile;

/// Kernels and sampled functions take no host time of their own.
Column host_column(const char* title, MetricId metric) {
  return {title, 6, [plain = column(title, metric)](const Row& row) {
            return is_row(row.summary.tree.kind(row.path)) ? plain.cell(row) : Cell{0.0};
          }};
}

Column gpu_column() {
  return {
      "time (gpu)", 6,
      [kernel = column("", "gpu_time"), copies = column("", "own_gpu_copy_time")](const Row& row) {
        return (row.summary.tree.kind(row.path) == FrameKind::kernel ? kernel : copies).cell(row);
      }};
}

/// Scripts find Caliper's metrics by these names.
TableFile::Heading heading_of(const Column& column) {
  static const auto known = std::to_array<std::array<std::string_view, 3>>({
      {"time", "sum#sum#time.duration", "sec"},
      {"time (inc)", "inclusive#sum#time.duration", "sec"},
      {"time (gpu)", "scale#cupti.activity.duration", "sec"},
      {"Calls", "sum#rc.count", "count"},
      {"Min time/rank", "min#inclusive#sum#time.duration", "sec"},
      {"Max time/rank", "max#inclusive#sum#time.duration", "sec"},
      {"Avg time/rank", "avg#inclusive#sum#time.duration", "sec"},
      {"Total time", "sum#inclusive#sum#time.duration", "sec"},
      {"Min time/rank (exc)", "min#scale#sum#time.duration.ns", "sec"},
      {"Max time/rank (exc)", "max#scale#sum#time.duration.ns", "sec"},
      {"Avg time/rank (exc)", "avg#scale#sum#time.duration.ns", "sec"},
      {"Total time (exc)", "sum#scale#sum#time.duration.ns", "sec"},
      {"Calls/rank (min)", "min#sum#rc.count", "count"},
      {"Calls/rank (avg)", "avg#sum#rc.count", "count"},
      {"Calls/rank (max)", "max#sum#rc.count", "count"},
      {"Calls (total)", "sum#sum#rc.count", "count"},
  });
  for (const auto& [its_title, attribute, unit] : known) {
    if (its_title == column.title) return {column.title, std::string(attribute), std::string(unit)};
  }
  return {column.title, "", column.unit};
}

TableFile without_records(const Summary& summary, const Columns& columns) {
  TableFile table;
  table.tree = summary.tree;
  for (const Column& one : columns) table.metrics.push_back({heading_of(one)});
  table.metadata = summary.metadata;
  if (const auto found = notes(summary); !found.empty()) {
    table.metadata[model::names::notes_key] = fmt::to_string(fmt::join(found, " "));
  }
  return table;
}

/// `places` are those of the summary's paths in the table; empty if they are the same.
void add_records(const Summary& summary, const std::vector<PathId>& places, const Columns& columns,
                 TableFile& table) {
  for (PathId path = 0; path < summary.tree.size(); ++path) {
    for (std::size_t metric = 0; metric < columns.size(); ++metric) {
      if (const auto value = columns[metric].cell({summary, path}).value)
        table.metrics[metric].values[table.records.size()] = *value;
    }
    table.records.push_back(
        {places.empty() ? path : places[path], table.has_ranks ? summary.rank : 0});
  }
}

/// Then exclusive times do not add up to the inclusive ones.
bool has_rows_side_by_side(const Profile& profile) {
  std::vector<std::uint64_t> below(profile.tree.size());
  return std::ranges::any_of(profile.tree.rows(), [&](PathId row) {
    const PathId parent = profile.tree.parent(row);
    const std::uint64_t parents = profile.wall_ns(parent);
    return parents > 0 && (below[parent] += profile.wall_ns(row)) > parents + parents / 100;
  });
}

/// `with_gpu` adds `time (gpu)`, and a node for each kernel under the call that launched it.
TableFile table_of_ranks(std::span<const Profile> profiles, const Options& options, bool with_gpu) {
  const auto summary_of = [&](const Profile& profile) {
    return summarise(profile, with_gpu ? analysis::Kernels::own : analysis::Kernels::none,
                     options.metrics.has(profile.metrics["samples"]));
  };
  Summary all = summary_of(profiles[0]);
  std::vector<std::vector<PathId>> places(1);
  for (const Profile& profile : profiles.subspan(1))
    places.push_back(all.merge(summary_of(profile)));

  Columns columns{host_column("time", "own_time")};
  if (with_gpu) columns.push_back(gpu_column());
  if (options.metrics.has(all.metrics["time"]) ||
      std::ranges::any_of(profiles, has_rows_side_by_side))
    columns.push_back(host_column("time (inc)", "time"));
  append_optional(all, options.metrics, false, columns);

  TableFile table = without_records(all, columns);
  table.has_ranks = all.ranks > 1;
  if (!table.has_ranks) add_records(all, {}, columns, table);
  for (std::size_t index = 0; table.has_ranks && index < profiles.size(); ++index)
    add_records(summary_of(profiles[index]), places[index], columns, table);
  return table;
}

template <bool with_gpu>
std::string write_ranks(std::span<const Profile> profiles, const Options& options) {
  return encode(table_of_ranks(profiles, options, with_gpu), options.encoding);
}

std::string write_spreads(const Summary& summary, const Options& options) {
  Columns columns;
  for (const auto& [suffix, metric] :
       {std::pair{"", MetricId("time")}, {" (exc)", MetricId("own_time")}}) {
    for (const auto& [title, over] : {std::pair{"Min time/rank", Over::min},
                                      {"Max time/rank", Over::max},
                                      {"Avg time/rank", Over::avg},
                                      {"Total time", Over::total}}) {
      columns.push_back(column(std::string(title) + suffix, metric, over));
    }
  }
  model::MetricNames with_calls = options.metrics;
  with_calls.names.insert("visits");
  append_optional(summary, with_calls, true, columns);

  TableFile table = without_records(summary, columns);
  add_records(summary, {}, columns, table);
  std::vector<std::string> attributes;
  attributes.reserve(table.metrics.size());
  for (const TableFile::Metric& metric : table.metrics) {
    attributes.push_back(metric.attribute.empty() ? metric.title : metric.attribute);
  }
  table.metadata["spot.metrics"] = fmt::to_string(fmt::join(attributes, ","));
  table.metadata["spot.channels"] = "regionprofile";
  table.metadata["spot.format.version"] = "2";
  return encode(table, options.encoding);
}

}  // namespace

const FileWriter region_profile{write_ranks<false>};
const FileWriter gpu_activity_profile{write_ranks<true>};
const TextWriter spot{
    [](const Profile& profile, const Options&) { return analysis::summarise(profile); },
    write_spreads};

}  // namespace sonde::output
