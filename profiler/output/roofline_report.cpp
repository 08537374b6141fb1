// roofline: rates, and their share of the ceiling that binds.
#include <fmt/core.h>

#include "analysis/roofline.hpp"
#include "model/ceilings.hpp"
#include "output/page.hpp"
#include "output/roofline_notes.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using support::printable;

Line line_for(const Entry& entry) {
  const analysis::RoofPoint point = analysis::point_of(entry);
  const std::optional<double>& seconds = point.seconds;
  const auto rate = [&](double amount) {
    return amount == 0 ? "" : seconds ? fmt::format("{:.1f}", amount / *seconds) : "n/a";
  };
  const bool has_both = point.gigabytes > 0 && point.gigaflops > 0;
  return {0,
          {printable(entry.name), entry.detail, seconds ? fmt::format("{:.6f}", *seconds) : "n/a",
           rate(point.gigabytes), rate(point.gigaflops),
           has_both ? fmt::format("{:.3f}", point.gigaflops / point.gigabytes) : "",
           point.share ? fmt::format("{:.1f}", 100 * *point.share) : "n/a",
           point.share ? point.bound : "n/a"}};
}

std::string ceilings_of(const Sheet& sheet, const std::string& device) {
  const model::Roof roof = model::Roof::in(sheet.metadata, device);
  const std::string name = printable(
      sheet.metadata.contains(device + ".name") ? sheet.metadata.at(device + ".name") : device);
  if (roof.memory == 0)
    return fmt::format(
        "Note: There are no ceilings for {}; run 'sonde calibrate' on that machine.\n", name);
  const std::string rest = device == "cpu" ? fmt::format("with {:g} threads", roof.threads)
                                           : fmt::format("link {:.1f} GB/s in and {:.1f} out",
                                                         roof.to_device, roof.to_host);
  return fmt::format("{}: {:.1f} GB/s, {:.0f} GFLOP/s in fp32 and {:.0f} in fp64, {}.\n", name,
                     roof.memory, roof.fp32, roof.fp64, rest);
}

std::string print(const Sheet& sheet, const Layout& layout) {
  const auto entries = std::span(sheet.entries).subspan(1);
  std::vector<Line> lines;
  std::ranges::transform(entries, std::back_inserter(lines), line_for);
  std::string text = format_table({{"Path", true},
                                   {"Device", true},
                                   {"Time"},
                                   {"GB/s"},
                                   {"GFLOP/s"},
                                   {"FLOP/byte"},
                                   {"Roof %"},
                                   {"Bound", true}},
                                  std::move(lines), 3 * layout.max_column_width / 2);
  const auto has = [&](const char* device) {
    return std::ranges::count(entries, device, &Entry::detail) > 0;
  };
  if (has("CPU")) text += ceilings_of(sheet, "cpu");
  if (has("GPU") || has("link")) text += ceilings_of(sheet, "gpu");
  if (sheet.ranks > 1)
    text +=
        "The figures are those of an average rank, against the ceilings of one that has the device "
        "to itself.\n";
  if (has("unknown"))
    text +=
        "Note: The program had a GPU, and CUDA was not measured, so its work cannot be timed.\n";
  for (const std::string& note : roofline_notes(sheet)) text += "Note: " + printable(note) + '\n';
  if (sheet.metadata.contains("roof.problem"))
    text += "Note: " + printable(sheet.metadata.at("roof.problem")) + ".\n";
  return page(sheet, layout, text,
              "No work is known. Declare it with SONDE_WORK, or for a GPU add cuda.counters.");
}

}  // namespace

const TextWriter roofline{
    [](const model::Profile& profile, const Layout&) { return analysis::roofline_of(profile); },
    print};

}  // namespace sonde::output
