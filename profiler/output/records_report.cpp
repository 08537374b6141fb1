#include "output/records_report.hpp"

#include <cmath>

#include "output/page.hpp"
#include "support/text.hpp"

namespace sonde::output {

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
  for (const auto& record : table.records) {
    has_many_ranks = has_many_ranks || record.rank != table.records[0].rank;
    for (const auto& [metric, value] : record.values) {
      spreads[metric][record.node].merge({1, record.rank, value, value, value});
      if (value != std::floor(value)) has_fractions[metric] = true;
    }
  }

  Columns columns;
  for (const std::size_t metric : metrics) {
    const auto add = [&](const char* suffix, double (*pick)(const model::Spread&)) {
      columns.push_back({support::printable(table.metrics[metric].title) + suffix,
                         has_fractions[metric] ? 6 : 0, [&, metric, pick](const Entry& entry) {
                           const auto found = spreads[metric].find(&entry - sheet.entries.data());
                           return found == spreads[metric].end() ? Cell{}
                                                                 : Cell{pick(found->second)};
                         }});
    };
    if (has_many_ranks) add(" (min)", [](const model::Spread& s) { return s.min; });
    add(has_many_ranks ? " (avg)" : "", [](const model::Spread& s) { return s.sum / s.ranks; });
    if (has_many_ranks) add(" (max)", [](const model::Spread& s) { return s.max; });
  }
  return page(sheet, layout, tree_table(sheet, layout, "Path", columns));
}

}  // namespace sonde::output
