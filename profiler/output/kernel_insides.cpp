#include "output/kernel_insides.hpp"

#include <fmt/format.h>

#include "analysis/advice/kernel_rules.hpp"
#include "output/table.hpp"
#include "support/source_file.hpp"

namespace sonde::output {
namespace {

namespace inside = model::inside;
using analysis::Kernel;
using analysis::KernelLoad;
using support::printable;
using Number = std::optional<double>;

constexpr double least_percent = 2;

Number times(Number value, Number factor) {
  return value && factor ? Number(*value * *factor) : std::nullopt;
}

template <inside::Counter counter>
Number rate(const Kernel& kernel) {
  return kernel.load ? kernel.load->per_ns(counter) : std::nullopt;
}

template <inside::Counter counter>
Number percent(const Kernel& kernel) {
  return times(rate<counter>(kernel), 100);
}

template <inside::Counter counter>
Number megabytes(const Kernel& kernel) {
  return times(times(rate<counter>(kernel), kernel.mean_ns), 1e-6);
}

/// While a multiprocessor has any warp, as Nsight Compute counts it.
Number occupancy(const Kernel& kernel) {
  const Number active = rate<inside::sm_ns>(kernel);
  return active > 0.0 ? times(percent<inside::warps_ns>(kernel), 1 / active.value_or(1))
                      : std::nullopt;
}

constexpr auto columns = std::to_array<UnitColumn>({
    {"dram_read_mb", "Read MB", 3, megabytes<inside::dram_read_bytes>},
    {"dram_written_mb", "Written MB", 3, megabytes<inside::dram_written_bytes>},
    {"l2_mb", "L2 MB", 3, megabytes<inside::l2_bytes>},
    {"dram_percent", "DRAM %", 0, percent<inside::dram_ns>},
    {"l2_percent", "L2 %", 0, percent<inside::l2_ns>},
    {"load_store_percent", "Ld/St %", 0, percent<inside::load_store_ns>},
    {"fp32_percent", "fp32 %", 0, percent<inside::fp32_ns>},
    {"fp64_percent", "fp64 %", 0, percent<inside::fp64_ns>},
    {"tensor_percent", "Tensor %", 0, percent<inside::tensor_ns>},
    {"issue_percent", "Issue %", 0, percent<inside::issue_ns>},
    {"achieved_occupancy_percent", "Achieved occ %", 0, occupancy},
    {"active_threads", "Threads", 1,
     [](const Kernel& kernel) {
       return kernel.load ? times(kernel.load->lanes(), 32) : std::nullopt;
     }},
});

std::string units_text(const analysis::KernelTable& table) {
  std::vector<Heading> headings{{"Kernel", true}};
  for (const UnitColumn& column : columns) headings.push_back({column.title});
  headings.push_back({"Bound", true});
  TextTable text(headings, std::string::npos);
  for (const Kernel& kernel : table.kernels) {
    if (kernel.is_folded) continue;
    Line line{0, {printable(kernel.name)}};
    for (const UnitColumn& column : columns) {
      const Number value = column.value(kernel);
      line.cells.push_back(value ? with_decimals(*value, column.decimals) : "n/a");
    }
    line.cells.push_back(bound_of(kernel));
    text.add(line);
  }
  return '\n' + text.text() +
         "MB are of a launch, read from and written to DRAM. Percentages are of each unit's peak. "
         "Threads are those active in a warp.\n";
}

std::string stalls_text(const Kernel& kernel, const Options& options) {
  constexpr std::size_t width = 100;
  const std::vector<StallShare> stalls = stalls_of(kernel);
  if (!kernel.load || stalls.empty())
    return fmt::format("\n{}: too few samples.\n", printable(kernel.name));
  TextTable reasons({{"  Stall", true}, {"%"}, {"The warp is", true}}, width);
  for (const auto& [words, share] : stalls)
    reasons.add(
        {2, {std::string(words.name), with_decimals(share, 1), std::string(words.meaning)}});
  std::string text = fmt::format("\n{}: {:.0f} samples of warps\n{}", printable(kernel.name),
                                 kernel.load->all.total(), reasons.text());
  const std::vector<StalledLine> hot = stalled_lines_of(kernel, options.with_source_text);
  TextTable lines({{"  Line", true}, {"%"}, {"Mostly", true}, {"Source", true}}, width);
  for (const StalledLine& one : hot) {
    const model::Location at{.file = one.line.file, .line = one.line.number};
    lines.add({2,
               {printable(at.line_text()), with_decimals(one.percent, 1), std::string(one.stall),
                printable(one.text)}});
  }
  return hot.empty() ? text : text + lines.text();
}

}  // namespace

std::span<const UnitColumn> unit_columns() { return columns; }

std::string bound_of(const Kernel& kernel) {
  const KernelLoad load = kernel.load.value_or(KernelLoad({}, {}));
  if (!load.has_counters()) return fmt::format("({})", load.why_no_counters());
  // A unit may be at its peak with work that a fault has made.
  const std::vector<analysis::Cure> cures = analysis::cures_of(kernel);
  if (!cures.empty()) return fmt::format("{}, from {}", load.bound(), cures[0].rule);
  return fmt::format("{}{}", load.bound(), load.is_at_roof() ? ", at its roof" : "");
}

std::vector<StallShare> stalls_of(const Kernel& kernel) {
  std::vector<StallShare> found;
  if (!kernel.load || !kernel.load->has_samples()) return found;
  const inside::Samples& all = kernel.load->all;
  for (const inside::Stall stall : KernelLoad::ranked(all)) {
    const double share = 100 * all.stalls[stall] / all.total();
    if (share >= least_percent) found.push_back({inside::stalls.at(stall), share});
  }
  return found;
}

std::vector<StalledLine> stalled_lines_of(const Kernel& kernel, bool with_text) {
  constexpr std::size_t most = 8;
  std::vector<StalledLine> found;
  if (!kernel.load || !kernel.load->has_samples()) return found;
  for (const auto& [line, samples] : kernel.load->lines()) {
    const double share = 100 * samples.total() / kernel.load->all.total();
    if (share < least_percent || line.number == 0 || found.size() == most) continue;
    std::string text =
        with_text ? support::read_source_lines(line.file, {line.number}).lines[line.number] : "";
    text.erase(0, text.find_first_not_of(" \t"));
    found.push_back(
        {line, share, inside::stalls.at(KernelLoad::ranked(samples)[0]).name, std::move(text)});
  }
  return found;
}

std::string insides_text(const analysis::KernelTable& table, const Options& options) {
  if (std::ranges::none_of(table.kernels, [](const Kernel& one) { return one.load.has_value(); }))
    return "";
  std::string text = options.by.units ? units_text(table) : "";
  for (const Kernel& kernel : table.kernels) {
    if (options.by.stalls && !kernel.is_folded) text += stalls_text(kernel, options);
  }
  return text;
}

}  // namespace sonde::output
