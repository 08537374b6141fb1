// The recipes that end in a table file: which figures each has.
#include <fmt/format.h>

#include "analysis/figures.hpp"
#include "model/names.hpp"
#include "output/columns.hpp"
#include "output/encodings.hpp"
#include "output/notes.hpp"

namespace sonde::output {
namespace {

using model::Records;

bool is_kernel(const Entry& entry) { return entry.role == model::Role::kernel; }

/// A kernel takes no host time.
Column host_column(const char* title, Figure figure) {
  return {title, 6, [plain = column(title, figure)](const Entry& entry) {
            return is_kernel(entry) ? Cell{0.0} : plain.cell(entry);
          }};
}

Column gpu_column() {
  return {"time (gpu)", 6, [](const Entry& entry) {
            return column("", is_kernel(entry) ? Figure::gpu_time : Figure::own_gpu_copy_time)
                .cell(entry);
          }};
}

/// Scripts find Caliper's metrics by these names.
Records::Metric metric_of(const std::string& title) {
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
    if (its_title == title) return {title, std::string(attribute), std::string(unit)};
  }
  return {title, "", ""};
}

Records frame_of(const Sheet& sheet, const Columns& columns) {
  Records table;
  for (const Entry& entry : std::span(sheet.entries).subspan(1)) {
    table.nodes.push_back({entry.parent, entry.name, entry.kind, is_kernel(entry)});
  }
  for (const Column& one : columns) table.metrics.push_back(metric_of(one.title));
  table.metadata = sheet.metadata;
  if (const auto found = notes(sheet); !found.empty()) {
    table.metadata[model::names::notes_key] = fmt::to_string(fmt::join(found, " "));
  }
  return table;
}

Records::Record record_of(const Entry& entry, std::size_t node, int rank, const Columns& columns) {
  Records::Record record{node, rank, {}};
  for (std::size_t metric = 0; metric < columns.size(); ++metric) {
    if (const auto value = columns[metric].cell(entry).value) record.values[metric] = *value;
  }
  return record;
}

/// Then exclusive times do not add up to the inclusive ones.
bool has_rows_side_by_side(const model::Profile& profile) {
  std::vector<std::uint64_t> below(profile.rows.size());
  return std::ranges::any_of(std::span(profile.rows).subspan(1), [&](const model::Row& row) {
    const std::uint64_t parents = profile.rows[row.parent].wall_ns();
    return parents > 0 && (below[row.parent] += row.wall_ns()) > parents + parents / 100;
  });
}

/// `with_gpu` adds `time (gpu)`, and a node for each kernel under the call that launched it.
template <bool with_gpu>
std::string write_ranks(std::span<const model::Profile> profiles, const Layout& layout) {
  const auto sheet_of = [&](const model::Profile& profile) {
    return analysis::figures_of(profile,
                                with_gpu ? analysis::Kernels::own : analysis::Kernels::none);
  };
  Sheet all(profiles.front());
  all.ranks = 0;
  all.caveats = {};
  std::vector<std::vector<std::size_t>> places;
  for (const model::Profile& profile : profiles) places.push_back(all.merge(sheet_of(profile)));

  Columns columns{host_column("time", Figure::own_time)};
  if (with_gpu) columns.push_back(gpu_column());
  if (layout.inclusive_time || std::ranges::any_of(profiles, has_rows_side_by_side))
    columns.push_back(host_column("time (inc)", Figure::time));
  append_optional(all, layout, false, columns);

  Records table = frame_of(all, columns);
  table.has_ranks = all.ranks > 1;
  for (std::size_t index = 0; index < profiles.size(); ++index) {
    const Sheet sheet = sheet_of(profiles[index]);
    for (std::size_t entry = 0; entry < sheet.entries.size(); ++entry) {
      table.records.push_back(record_of(sheet.entries[entry], places[index][entry],
                                        table.has_ranks ? sheet.rank : 0, columns));
    }
  }
  return encode(table, layout.encoding);
}

std::string write_spreads(const Sheet& sheet, const Layout& layout) {
  Columns columns;
  for (const auto& [suffix, figure] : {std::pair{"", Figure::time}, {" (exc)", Figure::own_time}}) {
    for (const auto& [title, over] : {std::pair{"Min time/rank", Over::min},
                                      {"Max time/rank", Over::max},
                                      {"Avg time/rank", Over::avg},
                                      {"Total time", Over::total}}) {
      columns.push_back(column(std::string(title) + suffix, figure, over));
    }
  }
  Layout with_calls = layout;
  with_calls.calls = true;
  append_optional(sheet, with_calls, true, columns);

  Records table = frame_of(sheet, columns);
  for (std::size_t entry = 0; entry < sheet.entries.size(); ++entry) {
    table.records.push_back(record_of(sheet.entries[entry], entry, 0, columns));
  }
  std::vector<std::string> attributes;
  attributes.reserve(table.metrics.size());
  for (const Records::Metric& metric : table.metrics) {
    attributes.push_back(metric.attribute.empty() ? metric.title : metric.attribute);
  }
  table.metadata["spot.metrics"] = fmt::to_string(fmt::join(attributes, ","));
  table.metadata["spot.channels"] = "regionprofile";
  table.metadata["spot.format.version"] = "2";
  return encode(table, layout.encoding);
}

}  // namespace

const FileWriter region_profile{write_ranks<false>};
const FileWriter cuda_activity_profile{write_ranks<true>};
const TextWriter spot{
    [](const model::Profile& profile, const Layout&) { return analysis::figures_of(profile); },
    write_spreads};

}  // namespace sonde::output
