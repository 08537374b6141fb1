#include "output/writers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "output/page.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using model::TableFile;
using support::printable;

std::string units_of(const std::vector<TableFile::Heading>& metrics) {
  std::map<std::string, std::vector<std::string>> titles;
  for (const TableFile::Heading& metric : metrics) {
    const bool is_in_name = metric.unit.empty() && metric.title.ends_with(".ns") &&
                            metric.title.find_first_of("/%") == std::string::npos &&
                            metric.title.find("scale#") == std::string::npos &&
                            metric.title.find("percent") == std::string::npos;
    titles[is_in_name ? "nsec" : metric.unit].push_back(metric.title);
  }
  std::vector<std::string> parts;
  for (const auto& [unit, list] : titles) {
    const std::string part =
        fmt::format("{} for {}", unit.empty() ? "none named" : unit, fmt::join(list, ", "));
    parts.insert(unit.empty() || !titles.contains("") ? parts.end() : parts.end() - 1, part);
  }
  return parts.empty() ? ""
                       : printable(fmt::format("Note: Units: {}.", fmt::join(parts, "; "))) + '\n';
}

/// min_share must know which columns are times, and which have the rows below. Only their names
/// tell.
model::Metric described(const TableFile::Heading& heading, std::size_t index) {
  const std::string words = support::lower_case(heading.title + ' ' + heading.attribute);
  const auto has = [&](const char* word) { return words.find(word) != words.npos; };
  const bool is_inclusive = has("inclusive") || has("(inc)") || has("(i)") || has("thread time");
  const bool is_peak = has("hwm") || heading.title == "Threads";
  return {.name = std::to_string(index),
          .unit = has("time") ? "sec" : "",
          .extent = has("time") && !is_inclusive ? model::Extent::self : model::Extent::subtree,
          .combine = is_peak ? model::Combine::max : model::Combine::sum};
}

std::string channel_table(const TableFile::Channel& channel, const Layout& layout) {
  std::vector<Heading> headings{{"Loop", true}, {"Block"}};
  std::vector<int> decimals(channel.headings.size());
  for (const TableFile::Heading& heading : channel.headings)
    headings.push_back({printable(heading.title)});
  for (const auto& record : channel.records) {
    for (const auto& [metric, value] : record.values) {
      if (value != std::floor(value)) decimals[metric] = 6;
    }
  }
  TextTable table(headings, layout.max_column_width);
  for (const auto& [loop, block, values] : channel.records) {
    Line line{0, {printable(loop), block ? fmt::to_string(*block) : "n/a"}};
    for (std::size_t metric = 0; metric < decimals.size(); ++metric)
      line.cells.push_back(
          values.contains(metric) ? with_decimals(values.at(metric), decimals[metric]) : "n/a");
    table.add(line);
  }
  return table.text();
}

}  // namespace

std::string channels_report(const TableFile& table, const Options& options) {
  std::string text;
  for (const auto& [name, channel] : table.channels) {
    text += fmt::format("\nThe file's {}:\n{}{}", printable(name),
                        channel_table(channel, options.layout), units_of(channel.headings));
  }
  return text;
}

std::string table_file_report(const model::TableFile& table, std::span<const std::size_t> metrics,
                              const Options& options) {
  Summary summary;
  summary.metadata = table.metadata;
  // Every path is a row here, so that they keep the file's order. Kinds still tell them apart.
  for (PathId path = 1; path < table.tree.size(); ++path) {
    const model::Frame frame = table.tree[path];
    summary.tree.add(table.tree.parent(path),
                     {model::FrameKind::call, frame.name, kind_name(frame)});
  }
  const model::Frame pathless{model::FrameKind::region,
                              table.root_is_outside ? "(no region)" : "(whole run)"};
  const bool has_many_ranks = std::ranges::any_of(
      table.records, [&](const auto& record) { return record.rank != table.records[0].rank; });

  Columns columns;
  std::vector<TableFile::Heading> shown;
  for (const std::size_t index : metrics) {
    const TableFile::Metric& metric = table.metrics[index];
    if (metric.values.empty()) continue;
    const MetricId id = summary.metrics.add(described(metric, index));
    summary.unavailable.insert(id);
    int decimals = 0;
    metric.values.for_each([&](std::size_t record, double value) {
      const auto [path, rank] = table.records[record];
      summary.merge(path != root_path ? path : summary.tree.add(root_path, pathless), id,
                    {1, rank, value, value, value});
      if (value != std::floor(value)) decimals = 6;
    });
    shown.push_back(metric);
    const auto add = [&](const char* suffix, Over over) {
      columns.push_back(column(printable(metric.title) + suffix, id, over, summary.metrics));
      columns.back().decimals = decimals;
    };
    if (has_many_ranks) add(" (min)", Over::min);
    add(has_many_ranks ? " (avg)" : "", Over::avg);
    if (has_many_ranks) add(" (max)", Over::max);
  }
  return page(summary, options, tree_table(summary, options, "Path", columns) + units_of(shown));
}

}  // namespace sonde::output
