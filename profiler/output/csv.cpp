// CSV, as RFC 4180 has it but with plain line feeds.
#include <fmt/format.h>

#include "model/names.hpp"
#include "output/encodings.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;

/// A spreadsheet would run what starts like a formula.
std::string cell_of(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@'") == 0;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

std::string path_of(const model::Records& table, std::size_t node, std::size_t most) {
  std::vector<std::string> steps;
  for (; node != 0 && steps.size() < most; node = table.nodes[node].parent) {
    std::string& step = steps.emplace_back();
    for (const char c : support::printable(table.nodes[node].name)) {
      if (c == '/' || c == '\\') step += '\\';
      step += c;
    }
  }
  if (node != 0) steps.emplace_back("...");
  return fmt::to_string(fmt::join(steps.rbegin(), steps.rend(), "/"));
}

std::string as_csv(const model::Records& table) {
  constexpr std::size_t longest_path = 64;  // or the file would grow as the square of the depth
  std::string text = "path,name,kind,id,parent";
  if (table.has_ranks) text += fmt::format(",{}", names::rank_column);
  for (const auto& metric : table.metrics) text += ',' + cell_of(support::printable(metric.title));
  text += fmt::format(",{}\n", names::version_key);

  const auto put = [&](const model::Records::Record& record) {
    const auto& node = table.nodes[record.node];
    const char* kind = node.is_kernel ? "kernel" : names::of(names::row_kinds, node.kind);
    text += fmt::format("{},{},{},{},{}", cell_of(path_of(table, record.node, longest_path)),
                        cell_of(support::printable(node.name)), record.node == 0 ? "root" : kind,
                        record.node, node.parent);
    if (table.has_ranks) text += fmt::format(",{}", record.rank);
    for (std::size_t metric = 0; metric < table.metrics.size(); ++metric) {
      const auto found = record.values.find(metric);
      text += found == record.values.end() ? "," : fmt::format(",{}", found->second);
    }
    text += fmt::format(",{}\n", names::table_version);
  };
  std::vector<bool> is_there(table.nodes.size());
  for (const auto& record : table.records) {
    std::vector<std::size_t> above;  // that have had no line, and so get one without values
    for (std::size_t node = table.nodes[record.node].parent; node != 0 && !is_there[node];
         node = table.nodes[node].parent) {
      above.push_back(node);
      is_there[node] = true;
    }
    for (; !above.empty(); above.pop_back()) put({above.back(), record.rank, {}});
    is_there[record.node] = true;
    put(record);
  }
  return text;
}

}  // namespace sonde::output
