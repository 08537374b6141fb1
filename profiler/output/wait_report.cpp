// wait-report: who waits where, because of whom, and the critical path.
#include <fmt/format.h>

#include "analysis/activities.hpp"
#include "output/notes.hpp"
#include "output/page.hpp"
#include "output/waits.hpp"
#include "support/units.hpp"

namespace sonde::output {
namespace {

using analysis::Weight;
using model::Activity;
using model::Waits;
using model::WaitState;
using support::printable;

constexpr std::size_t most_rows = 10;

/// Rows with less than this share of their table's total are left out.
constexpr double least_share = 0.005;

std::string seconds(double ns) { return with_decimals(ns / 1e9, 6); }

/// Of a stream too, whose idle time is no loss in itself.
double waiting_in(const Activity& one) {
  return one.kind == Activity::Kind::gpu_idle ? 0 : one.sum.waited.total();
}
double time_of_step(const Activity& one) {
  return one.is_joined && one.kind != Activity::Kind::gpu_idle ? waiting_in(one) + one.sum.ns : 0;
}
double cost_of(const Activity& one) { return one.sum.cost_ns; }
double on_path(const Activity& one) { return one.sum.path_ns; }

/// Time on the critical path beyond what a thread or stream has on average.
double path_imbalance(const Activity& one) {
  return std::max(one.sum.path_ns - one.sum.ns / std::max(one.tracks, 1), 0.0);
}

/// The largest, and at least `least_ns`.
std::vector<const Activity*> rows_by(const Waits& waits, double (*figure)(const Activity&)) {
  std::vector<const Activity*> rows = waits.ranked(figure);
  const double least_ns =
      least_share * std::max(waits.run_ns(), rows.empty() ? 0 : figure(*rows[0]));
  std::erase_if(rows, [&](const Activity* row) { return figure(*row) < least_ns; });
  rows.resize(std::min(rows.size(), most_rows));
  return rows;
}

/// A line for each of the three largest functions that have a tenth of `whole`.
void add_functions(const Activity* row, Weight weight, double whole, std::size_t column,
                   TextTable& table) {
  const auto functions = analysis::functions_of({&row, 1}, weight);
  for (std::size_t at = 0; at < std::min<std::size_t>(functions.size(), 3); ++at) {
    if (10 * functions[at].weight < whole) return;
    Line line{2, {printable(analysis::place_text(functions[at].place))}};
    line.cells.resize(column);
    line.cells.push_back(seconds(functions[at].weight));
    table.add(std::move(line));
  }
}

std::string efficiency_table(const Waits& waits) {
  std::string text;
  for (const auto& [key, title, level, value] : efficiencies_of(waits))
    text += fmt::format("{:{}}{:<{}}{:5.1f}%\n", "", 2 * level, title, 22 - 2 * level, 100 * value);
  return text.empty() ? "" : '\n' + text;
}

std::string waiting_table(const Waits& waits, const Layout& layout) {
  const auto rows = rows_by(waits, time_of_step);
  if (rows.empty()) return "";
  TextTable table(
      {{"Call", true}, {"Kind", true}, {"Calls"}, {"Waiting"}, {"Transfer"}, {"Most on", true}},
      2 * layout.max_column_width);
  for (const Activity* row : rows) {
    Line line{0,
              {printable(analysis::activity_text(*row)), "", with_decimals(row->sum.visits, 0),
               seconds(0), seconds(row->sum.ns)}};
    if (waiting_in(*row) == 0) table.add(line);
    for (const WaitState state : row->sum.waited.states()) {
      if (line.cells[0].empty() && 20 * row->sum.waited[state] < waiting_in(*row)) break;
      line.cells[1] = analysis::name_of(state);
      line.cells[3] = seconds(row->sum.waited[state]);
      if (!line.cells[0].empty())
        line.cells.push_back(analysis::who_text(row->most_waiting, *row, waits));
      table.add(std::exchange(line, {0, std::vector<std::string>(4)}));
    }
  }
  return "\nWaiting, in seconds of all ranks and threads:\n" + table.text();
}

std::string causes_table(const Waits& waits, const Layout& layout) {
  const auto rows = rows_by(waits, cost_of);
  if (rows.empty()) return "";
  TextTable table({{"Delay in", true}, {"Cost"}, {"Passed on"}, {"Most on", true}, {"Its %"}},
                  2 * layout.max_column_width);
  for (const Activity* row : rows) {
    table.add({0,
               {printable(analysis::activity_text(*row)), seconds(cost_of(*row)),
                seconds(row->sum.passed_on_ns), analysis::who_text(row->most_cost, *row, waits),
                with_decimals(100 * row->most_cost.ns / cost_of(*row), 0)}});
    add_functions(row, Weight::delay, cost_of(*row), 1, table);
  }
  return "\nRoot causes, with the seconds of that waiting which they cost:\n" + table.text();
}

std::string print(const Summary& summary, const Options& options) {
  if (!summary.waits) throw std::runtime_error("it has no events");
  const Waits& waits = *summary.waits;
  if (options.instead_of_text) return waits_json(waits, notes(summary), nullptr);
  return page(summary, options, wait_tables(waits, options.layout), "");
}

}  // namespace

std::string critical_path_table(const Waits& waits, const Layout& layout) {
  TextTable table({{"On the path", true}, {"Time"}, {"Time %"}, {"Imbalance"}},
                  2 * layout.max_column_width);
  for (const Activity* row : rows_by(waits, on_path)) {
    table.add(
        {0,
         {printable(analysis::activity_text(*row)), seconds(on_path(*row)),
          with_decimals(100 * on_path(*row) / waits.run_ns(), 1), seconds(path_imbalance(*row))}});
    add_functions(row, Weight::path, on_path(*row), 1, table);
  }
  return "\nCritical path, in seconds:\n" + table.text();
}

std::string wait_tables(const Waits& waits, const Layout& layout) {
  std::string text;
  for (const std::string& sentence : verdict_of(waits)) text += printable(sentence) + '\n';
  if (waits.begin_ns > 0) {
    text += fmt::format("That leaves out the {} until MPI_Init returned.\n",
                        support::as_time(static_cast<double>(waits.begin_ns)));
  }
  return text + efficiency_table(waits) + waiting_table(waits, layout) +
         causes_table(waits, layout) + critical_path_table(waits, layout);
}

const TextWriter wait_report{
    [](const Profile& profile, const Options& /*options*/) { return Summary(profile); }, print};

}  // namespace sonde::output
