#include "output/records_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "output/page.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using model::Records;
using support::printable;

std::string units_of(const std::vector<Records::Metric>& metrics) {
  std::map<std::string, std::vector<std::string>> titles;
  for (const Records::Metric& metric : metrics) {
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

std::string channel_table(const Records::Channel& channel, const Layout& layout) {
  std::vector<Heading> headings{{"Loop", true}, {"Block"}};
  std::vector<Line> lines;
  lines.reserve(channel.records.size());
  for (const auto& record : channel.records) {
    lines.push_back(
        {0, {printable(record.loop), record.block ? fmt::to_string(*record.block) : "n/a"}});
  }
  for (std::size_t metric = 0; metric < channel.metrics.size(); ++metric) {
    headings.push_back({printable(channel.metrics[metric].title)});
    const bool has_fractions = std::ranges::any_of(channel.records, [&](const auto& record) {
      return record.values.contains(metric) && std::fmod(record.values.at(metric), 1) != 0;
    });
    for (std::size_t line = 0; line < lines.size(); ++line) {
      const std::map<std::size_t, double>& values = channel.records[line].values;
      lines[line].cells.push_back(
          values.contains(metric) ? fmt::format("{:.{}f}", values.at(metric), has_fractions ? 6 : 0)
                                  : "n/a");
    }
  }
  return format_table(headings, std::move(lines), layout.max_column_width);
}

}  // namespace

std::string channels_report(const Records& table, const Layout& layout) {
  std::string text;
  for (const auto& [name, channel] : table.channels) {
    text += fmt::format("\nThe file's {}:\n{}{}", printable(name), channel_table(channel, layout),
                        units_of(channel.metrics));
  }
  return text;
}

std::string records_report(const model::Records& table, std::span<const std::size_t> metrics,
                           const Layout& layout) {
  Sheet sheet;
  sheet.metadata = table.metadata;
  for (const auto& node : std::span(table.nodes).subspan(1)) {
    sheet.entries.push_back({node.parent, model::Role::row, node.kind, node.name, "", false, {}});
  }
  std::vector<std::map<std::size_t, model::Spread>> spreads(table.metrics.size());  // and by node
  std::vector<bool> has_fractions(table.metrics.size());
  bool has_many_ranks = false;
  const std::size_t last = sheet.entries.size();  // shows the records that have no path
  for (const auto& record : table.records) {
    has_many_ranks = has_many_ranks || record.rank != table.records[0].rank;
    for (const auto& [metric, value] : record.values) {
      spreads[metric][record.node == 0 ? last : record.node].merge(
          {1, record.rank, value, value, value});
      if (value != std::floor(value)) has_fractions[metric] = true;
    }
  }

  if (std::ranges::any_of(metrics, [&](std::size_t one) { return spreads[one].contains(last); }))
    sheet.entries.emplace_back().name = table.root_is_outside ? "(no region)" : "(whole run)";

  Columns columns;
  std::vector<Records::Metric> shown;
  for (const std::size_t metric : metrics) {
    if (spreads[metric].empty()) continue;
    shown.push_back(table.metrics[metric]);
    const auto add = [&](const char* suffix, double (*pick)(const model::Spread&)) {
      columns.push_back({support::printable(table.metrics[metric].title) + suffix,
                         has_fractions[metric] ? 6 : 0, [&, metric, pick](const Entry& entry) {
                           const auto found = spreads[metric].find(&entry - sheet.entries.data());
                           return found == spreads[metric].end() ? Cell{std::nullopt, true}
                                                                 : Cell{pick(found->second)};
                         }});
    };
    if (has_many_ranks) add(" (min)", [](const model::Spread& s) { return s.min; });
    add(has_many_ranks ? " (avg)" : "", [](const model::Spread& s) { return s.sum / s.ranks; });
    if (has_many_ranks) add(" (max)", [](const model::Spread& s) { return s.max; });
  }
  return page(sheet, layout, tree_table(sheet, layout, "Path", columns) + units_of(shown));
}

}  // namespace sonde::output
