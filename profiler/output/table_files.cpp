// The recipes that end in a table file: which figures each has.
#include <fmt/format.h>

#include "analysis/functions.hpp"
#include "analysis/tree.hpp"
#include "model/names.hpp"
#include "output/columns.hpp"
#include "output/loop_series.hpp"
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
  if (!column.attribute.empty()) return {column.title, column.attribute, column.unit};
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

TableFile without_records(const Summary& summary, const Columns& columns, const Options& options) {
  TableFile table;
  table.has_node_order = options.with_node_order;
  table.tree = summary.tree;
  for (const Column& one : columns) table.metrics.push_back({heading_of(one)});
  table.metadata = summary.metadata;
  if (const auto found = notes(summary); !found.empty()) {
    table.metadata[model::names::notes_key] = fmt::to_string(fmt::join(found, " "));
  }
  return table;
}

/// `places` are those of the summary's paths in the table; empty if they are the same. A path
/// may have no place.
void add_records(const Summary& summary, const std::vector<PathId>& places, const Columns& columns,
                 TableFile& table) {
  for (PathId path = 0; path < summary.tree.size(); ++path) {
    if (!places.empty() && places[path] == analysis::nowhere) continue;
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

/// A record for each path of each rank. `columns_of` gets the summary of all ranks.
std::string write_ranks(std::span<const Profile> profiles, const Options& options, auto summary_of,
                        auto columns_of) {
  Summary all = summary_of(profiles[0]);
  std::vector<std::vector<PathId>> places(1);
  for (const Profile& profile : profiles.subspan(1))
    places.push_back(all.merge(summary_of(profile)));
  Columns columns = columns_of(all);
  append_optional(all, options.metrics, false, columns);

  TableFile table = without_records(all, columns, options);
  table.has_ranks = all.ranks > 1;
  if (!table.has_ranks) add_records(all, {}, columns, table);
  for (std::size_t index = 0; table.has_ranks && index < profiles.size(); ++index)
    add_records(summary_of(profiles[index]), places[index], columns, table);
  all = {};
  return encode(table, options.encoding);
}

/// `with_gpu` adds `time (gpu)`, and a node for each kernel under the call that launched it.
template <bool with_gpu>
std::string write_times(std::span<const Profile> profiles, const Options& options) {
  const auto summary_of = [&](const Profile& profile) {
    return summarise(profile, with_gpu ? analysis::Kernels::own : analysis::Kernels::none,
                     options.metrics.has(profile.metrics["samples"]));
  };
  return write_ranks(profiles, options, summary_of, [&](const Summary& all) {
    Columns columns{host_column("time", "own_time")};
    if (with_gpu) columns.push_back(gpu_column());
    if (options.metrics.has(all.metrics["time"]) ||
        std::ranges::any_of(profiles, has_rows_side_by_side))
      columns.push_back(host_column("time (inc)", "time"));
    return columns;
  });
}

/// A metric of summaries that has no column unless a writer makes one.
MetricId untitled(Summary& summary, const char* name, const char* unit = "", int decimals = 0) {
  return summary.metrics.add({.name = name, .unit = unit, .decimals = decimals});
}

/// A table file has only names, so the line and the module of a function follow its name.
std::string name_of_sampled(const model::Frame& frame, const Breakdown& by, bool is_innermost) {
  std::vector<std::string> parts;
  if (by.functions || by.call_paths) parts.push_back(analysis::function_name(frame));
  if (by.lines && is_innermost && frame.location.line > 0)
    parts.push_back(frame.location.line_text());
  if (by.modules && !frame.location.module.empty())
    parts.push_back(fmt::format("[{}]", frame.location.module));
  return fmt::to_string(fmt::join(parts, " "));
}

/// Functions are rows, since in this file they have time of their own.
Summary summary_of_samples(const Profile& profile, const Breakdown& by) {
  Summary summary = analysis::summarise(profile);
  const MetricId count = untitled(summary, "sonde.own_samples");
  const MetricId time = untitled(summary, "sonde.own_sample_time", "ns", 6);
  std::vector<PathId> places(profile.tree.size());
  for (const PathId row : profile.tree.rows())
    places[row] = summary.tree.add(places[profile.tree.parent(row)], profile.tree.frame_id(row));
  for (const analysis::Stack& stack : analysis::stacks_of(profile)) {
    PathId path = places[stack.row];
    for (std::size_t depth = stack.functions.size(); depth-- > 0;) {
      const model::Frame frame = profile.tree.frames()[stack.functions[depth]];
      if (const std::string name = name_of_sampled(frame, by, depth == 0); !name.empty())
        path = summary.tree.add(path, {FrameKind::region, name});
    }
    summary.add(path, count, profile.value(stack.path, "samples"));
    summary.add(path, time, profile.value(stack.path, "sample_time"));
  }
  for (PathId path = 1; path < summary.tree.size() && !profile.caveats.has_failed("samples");
       ++path) {
    summary.add(path, count, 0);
    summary.add(path, time, 0);
  }
  return summary;
}

std::string write_samples(std::span<const Profile> profiles, const Options& options) {
  const auto summary_of = [&](const Profile& one) { return summary_of_samples(one, options.by); };
  return write_ranks(profiles, options, summary_of, [](Summary& all) {
    Column time = column("time", untitled(all, "sonde.own_sample_time"), Over::total, all.metrics);
    time.attribute = "scount";
    time.unit = "sec";
    return Columns{time,
                   column("count", untitled(all, "sonde.own_samples"), Over::total, all.metrics)};
  });
}

constexpr const char* squared_time = "sonde.squared_time";
constexpr const char* series_channel = "timeseries";

std::vector<PathId> outermost_loops(const model::CallTree& tree) {
  std::vector<PathId> loops;
  std::vector<bool> is_in_loop(tree.size());
  for (const PathId row : tree.rows()) {
    const bool is_loop = tree.kind(row) == FrameKind::loop;
    if (is_loop && !is_in_loop[tree.parent(row)]) loops.push_back(row);
    is_in_loop[row] = is_loop || is_in_loop[tree.parent(row)];
  }
  return loops;
}

/// The time series are below a group of their own.
Summary tabulate_spreads(const Profile& profile, const Options& options) {
  Summary summary = analysis::summarise(profile);
  if (options.with_variance) {
    const MetricId squares = untitled(summary, squared_time);
    for (PathId path = 0; path < summary.tree.size(); ++path) {
      if (const auto time = summary.find(path, "time"); time && time->ranks > 0)
        summary.add(path, squares, time->sum * time->sum);
    }
  }
  if (options.with_series) {
    add_loops(profile, options.loops.targets ? profile.tree.rows() : outermost_loops(profile.tree),
              options.loops, summary,
              summary.tree.add(root_path, {FrameKind::group, series_channel}));
  }
  return summary;
}

Column variance_column(MetricId squares) {
  const auto cell = [=](const Row& row) {
    const auto time = row.find("time");
    if (!time || time->ranks == 0) return Cell{};
    const double mean_square = row.summary.sum(row.path, squares) / time->ranks;
    return Cell{std::max(mean_square - time->mean() * time->mean(), 0.0) / 1e18};
  };
  return {.title = "Variance time/rank",
          .cell = cell,
          .attribute = "variance#inclusive#sum#time.duration"};
}

/// Moves the time series out of the table's tree into their channel. Returns the place of each
/// path.
std::vector<PathId> take_series(const Summary& summary, TableFile& table) {
  const model::CallTree& all = summary.tree;
  TableFile::Channel& channel = table.channels[series_channel];
  channel.headings = {{"Iterations", "max#sum#loop.iterations", "iterations"},
                      {"Time (s)", "max#scale#time.duration.ns", "sec"},
                      {"Iter/s", "avg#ratio#loop.iterations/time.duration.ns", "iter/s"}};
  const Columns columns{column("", "iterations", Over::max), column("", "time", Over::max),
                        ratio("", "iterations", "time", 1e9)};
  table.tree = all.without_paths();
  std::vector<PathId> places(all.size());
  for (PathId path = 1; path < all.size(); ++path) {
    const PathId parent = places[all.parent(path)];
    const bool is_apart = all.kind(path) == FrameKind::group || parent == analysis::nowhere;
    places[path] = is_apart ? analysis::nowhere : table.tree.add(parent, all.frame_id(path));
    const auto first = summary.find(path, "first_iteration");
    if (!first) continue;
    auto& record = channel.records.emplace_back(
        TableFile::Channel::Record{std::string(all[all.parent(path)].name), first->min, {}});
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (const auto value = columns[index].cell({summary, path}).value)
        record.values[index] = *value;
    }
  }
  return places;
}

std::string attributes_of(const auto& headings) {
  std::string list;
  for (const TableFile::Heading& one : headings)
    list += (list.empty() ? "" : ",") + (one.attribute.empty() ? one.title : one.attribute);
  return list;
}

std::string write_spreads(const Summary& summary, const Options& options) {
  Columns columns;
  for (const auto& [suffix, metric] :
       {std::pair{"", MetricId("time")}, {" (exc)", MetricId("own_time")}}) {
    if (metric == "own_time" && options.metrics.hidden.contains("own_time")) continue;
    for (const auto& [title, over] : {std::pair{"Min time/rank", Over::min},
                                      {"Max time/rank", Over::max},
                                      {"Avg time/rank", Over::avg},
                                      {"Total time", Over::total}}) {
      columns.push_back(column(std::string(title) + suffix, metric, over));
    }
  }
  if (const auto squares = summary.metrics.find(squared_time))
    columns.push_back(variance_column(*squares));
  model::MetricNames with_calls = options.metrics;
  if (!with_calls.hidden.contains("visits")) with_calls.names.insert("visits");
  append_optional(summary, with_calls, true, columns);

  TableFile table = without_records(summary, columns, options);
  add_records(summary, options.with_series ? take_series(summary, table) : std::vector<PathId>(),
              columns, table);
  table.metadata["spot.metrics"] = attributes_of(table.metrics);
  table.metadata["spot.channels"] =
      options.with_series ? "regionprofile,timeseries" : "regionprofile";
  if (options.with_series)
    table.metadata["spot.timeseries.metrics"] =
        attributes_of(table.channels[series_channel].headings);
  table.metadata["spot.format.version"] = "2";
  return encode(table, options.encoding);
}

}  // namespace

const FileWriter region_profile{write_times<false>};
const FileWriter gpu_activity_profile{write_times<true>};
const FileWriter sample_profile{write_samples};
const TextWriter spot{tabulate_spreads, write_spreads};

}  // namespace sonde::output
