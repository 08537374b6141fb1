// roofline: rates, and their share of the ceiling that binds.
#include <fmt/core.h>

#include "analysis/roofline.hpp"
#include "model/ceilings.hpp"
#include "output/notes.hpp"
#include "output/page.hpp"
#include "output/short_tables.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using support::printable;

Line line_for(const Summary& summary, PathId path) {
  const analysis::RoofPoint point = analysis::point_of(summary, path);
  const std::optional<double>& seconds = point.seconds;
  const auto rate = [&](double amount) {
    return amount == 0 ? "" : seconds ? fmt::format("{:.1f}", amount / *seconds) : "n/a";
  };
  const bool has_both = point.gigabytes > 0 && point.gigaflops > 0;
  return {0,
          {printable(summary.tree[path].name), std::string(summary.tree[path].source),
           seconds ? fmt::format("{:.6f}", *seconds) : "n/a", rate(point.gigabytes),
           rate(point.gigaflops),
           has_both ? fmt::format("{:.3f}", point.gigaflops / point.gigabytes) : "",
           point.share ? fmt::format("{:.1f}", 100 * *point.share) : "n/a",
           point.share ? point.bound : "n/a"}};
}

/// Each device's work is judged by itself: the processor's against the run, and any other against
/// that device's longest line. Rates of different work do not add up, so the last line has none.
void add_lines(const Summary& summary, double least_share, TextTable& table) {
  const auto longest_ns = [&](PathId path) {
    return summary.find(path, "time").value_or(RankStats{}).max;
  };
  std::map<std::string_view, double> wholes{{"CPU", longest_ns(root_path)}};
  for (PathId path = 1; path < summary.tree.size(); ++path) {
    double& whole = wholes[summary.tree[path].source];
    whole = std::max(whole, longest_ns(path));
  }
  std::size_t folded = 0;
  double folded_ns = 0;
  for (PathId path = 1; path < summary.tree.size(); ++path) {
    const auto time = summary.find(path, "time");
    if (time && time->max < least_share * wholes[summary.tree[path].source]) {
      ++folded;
      folded_ns += time->mean();
    } else {
      table.add(line_for(summary, path));
    }
  }
  if (folded > 0)
    table.add({0, {analysis::name_of_folded(folded), "", with_decimals(folded_ns / 1e9, 6)}});
}

std::string ceilings_of(const Summary& summary, const std::string& device) {
  const model::Roof roof = model::Roof::in(summary.metadata, device);
  const std::string name = printable(
      summary.metadata.contains(device + ".name") ? summary.metadata.at(device + ".name") : device);
  if (roof.memory == 0)
    return fmt::format(
        "Note: There are no ceilings for {}; run 'sonde calibrate' on that machine.\n", name);
  const std::string rest = device == "cpu" ? fmt::format("with {:g} threads", roof.threads)
                                           : fmt::format("link {:.1f} GB/s in and {:.1f} out",
                                                         roof.to_device, roof.to_host);
  return fmt::format("{}: {:.1f} GB/s, {:.0f} GFLOP/s in fp32 and {:.0f} in fp64, {}.\n", name,
                     roof.memory, roof.fp32, roof.fp64, rest);
}

std::string print(const Summary& summary, const Options& options) {
  TextTable table({{"Path", true},
                   {"Device", true},
                   {"Time"},
                   {"GB/s"},
                   {"GFLOP/s"},
                   {"FLOP/byte"},
                   {"Roof %"},
                   {"Bound", true}},
                  3 * options.layout.max_column_width / 2);
  add_lines(summary, options.layout.min_share.value_or(0), table);
  std::set<std::string_view> devices;
  for (PathId path = 1; path < summary.tree.size(); ++path)
    devices.insert(summary.tree[path].source);
  std::string text = table.text() + note_on_length(summary.tree.size() - 1, options.layout);
  if (devices.contains("CPU")) text += ceilings_of(summary, "cpu");
  if (devices.contains("GPU") || devices.contains("link")) text += ceilings_of(summary, "gpu");
  if (summary.metadata.contains("roof.measured")) {
    text +=
        fmt::format("Note: The missing ceilings were measured after the run, and are kept in {}.\n",
                    printable(summary.metadata.at("roof.measured")));
  }
  if (summary.ranks > 1)
    text +=
        "The figures are those of an average rank, against the ceilings of one that has the device "
        "to itself.\n";
  if (devices.contains("unknown"))
    text +=
        "Note: The program had a GPU, and CUDA was not measured, so its work cannot be timed.\n";
  for (const std::string& note : roofline_notes(summary)) text += "Note: " + printable(note) + '\n';
  if (summary.metadata.contains("roof.problem"))
    text += "Note: " + printable(summary.metadata.at("roof.problem")) + ".\n";
  return page(summary, options, text,
              "No work is known. Declare it with SONDE_WORK, or for a GPU add cuda.metrics.");
}

}  // namespace

const TextWriter roofline{
    [](const Profile& profile, const Options&) { return analysis::roofline_of(profile); }, print};

}  // namespace sonde::output
