// CSV, as RFC 4180 has it but with plain line feeds.
#include <fmt/format.h>

#include "model/names.hpp"
#include "output/csv.hpp"
#include "output/encodings.hpp"
#include "output/json_text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::PathId;
using model::root_path;

}  // namespace

std::string csv_cell(std::string_view text) {
  const bool is_formula = text.find_first_of("=+-@'") == 0;
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string path_text(const model::CallTree& tree, PathId path, std::size_t most) {
  std::vector<std::string> steps;
  for (; path != root_path && steps.size() < most; path = tree.parent(path)) {
    std::string& step = steps.emplace_back();
    for (const char c : support::printable(tree[path].name)) {
      if (c == '/' || c == '\\') step += '\\';
      step += c;
    }
  }
  if (path != root_path) steps.emplace_back("...");
  return fmt::to_string(fmt::join(steps.rbegin(), steps.rend(), "/"));
}

void for_each_with_parents(const model::TableFile& table, const std::vector<bool>& may_lack_record,
                           const std::function<void(PathId, int, std::size_t)>& visit) {
  std::vector<bool> is_there = may_lack_record;
  is_there.resize(table.tree.size());
  for (std::size_t record = 0; record < table.records.size(); ++record) {
    const auto [path, rank] = table.records[record];
    std::vector<PathId> above;
    for (PathId at = table.tree.parent(path); at != root_path && !is_there[at];
         at = table.tree.parent(at)) {
      above.push_back(at);
      is_there[at] = true;
    }
    for (; !above.empty(); above.pop_back()) visit(above.back(), rank, table.records.size());
    is_there[path] = true;
    visit(path, rank, record);
  }
}

std::string as_csv(const model::TableFile& table) {
  constexpr std::size_t longest_path = 64;  // or the file would grow as the square of the depth
  std::string text = "path,name,kind,id,parent";
  if (table.has_ranks) text += fmt::format(",{}", names::rank_column);
  for (const auto& metric : table.metrics) text += ',' + csv_cell(support::printable(metric.title));
  text += fmt::format(",{}\n", names::version_key);

  text.reserve(room_for(table.records.size(), 100 + 20 * table.metrics.size()));

  for_each_with_parents(table, {}, [&](PathId path, int rank, std::size_t record) {
    const model::Frame frame = table.tree[path];
    const std::string kind = support::printable(kind_name(frame));
    const bool is_word = kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == kind.npos;
    append(text, "{},{},{},{},{}", csv_cell(path_text(table.tree, path, longest_path)),
           csv_cell(support::printable(frame.name)),
           path == root_path ? "root"
           : is_word         ? kind
                             : csv_cell(kind),
           path, table.tree.parent(path));
    if (table.has_ranks) append(text, ",{}", rank);
    for (const auto& metric : table.metrics) {
      text += ',';
      if (const double* value = metric.values.find(record)) append(text, "{}", *value);
    }
    append(text, ",{}\n", names::table_version);
  });
  return text;
}

}  // namespace sonde::output
