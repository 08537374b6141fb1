// advice: the findings, in sentences or as JSON.
#include <fmt/format.h>

#include "analysis/advice/kernel_rules.hpp"
#include "analysis/advice/places.hpp"
#include "output/json_text.hpp"
#include "output/notes.hpp"
#include "output/page.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace sonde::output {
namespace {

using support::as_time;

std::string paragraph(std::string_view label, const std::string& sentences) {
  constexpr std::size_t indent = 12;
  constexpr std::size_t width = 100 - indent;
  const std::string all = support::printable(sentences);
  std::string text;
  for (std::string_view rest = all; !rest.empty(); label = "") {
    std::size_t end = rest.size() <= width ? rest.size() : rest.rfind(' ', width);
    if (end == rest.npos) end = std::min(rest.find(' '), rest.size());
    text += fmt::format("   {:<{}}{}\n", label, indent - 3, rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return text;
}

std::string heading_of(const model::Finding& finding) {
  if (!finding.region.empty()) return finding.region;
  return finding.place.function.empty() ? "(whole run)" : analysis::place_text(finding.place);
}

/// What the heading does not say of the place.
std::string where(const model::Finding& finding) {
  const model::Place& place = finding.place;
  std::string text = finding.region.empty() ? "" : analysis::place_text(place);
  if (!place.kernel.empty() && !place.function.empty() && place.function != place.kernel)
    text += (text.empty() ? "The launch of " : ", the launch of ") + place.kernel;
  return text.empty() ? "" : text + '.';
}

std::string hotspot_lines(const Summary& summary, const Layout& layout) {
  std::string text;
  for (const auto& [kind, name, share] : analysis::hotspots_of(summary)) {
    text +=
        fmt::format("   {:<5}{:3.0f}%  {}\n", kind, 100 * share,
                    support::clip_middle(support::printable(name), 2 * layout.max_column_width));
  }
  return text.empty() ? ""
                      : "Where the time goes, in percent of the run; for CPU, of all samples:\n" +
                            text + '\n';
}

std::string roof_lines(const Summary& summary) {
  std::string text;
  for (const std::string& line : analysis::kernels_at_roof(summary))
    text += "   " + support::printable(line) + '\n';
  return text.empty() ? ""
                      : "At their roof, so only less work would make them faster:\n" + text + '\n';
}

std::string_view kind_of_gains(std::span<const model::Finding> findings) {
  const auto predicted =
      std::ranges::count_if(findings, [](const auto& one) { return one.at_most_ns.has_value(); });
  if (predicted == 0) return "Each gain is an upper bound";
  return predicted == std::ssize(findings)
             ? "Each gain is a prediction"
             : "Gains are predicted ('about') or upper bounds ('up to')";
}

/// See docs/formats.md.
std::string as_json(std::span<const model::Finding> findings, const Summary& summary) {
  constexpr int version = 1;
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? "null" : json_string(text);
  };
  const auto to_json = [&](const model::Finding& one) {
    const model::Place& place = one.place;
    return "\n" + json_object(
                      {{"rule", json_string(one.rule)},
                       {"region", text_or_null(one.region)},
                       {"function", text_or_null(place.function)},
                       {"file", text_or_null(place.file)},
                       {"line", place.line > 0 ? std::to_string(place.line) : "null"},
                       {"kernel", text_or_null(place.kernel)},
                       {"rank", summary.job_size > 1 ? std::to_string(one.rank) : "null"},
                       {"seen", json_string(evidence_of(one, summary))},
                       {"change", json_string(one.change)},
                       {"gain_seconds", json_number(one.gain_ns / 1e9)},
                       {"at_most_seconds", json_number(one.at_most_ns.value_or(one.gain_ns) / 1e9)},
                       {"predicted", one.at_most_ns ? "true" : "false"}});
  };
  std::vector<std::string> remarks = notes(summary);
  remarks.insert(remarks.begin(), coverage_of(summary));
  for (const std::string& line : analysis::kernels_at_roof(summary))
    remarks.push_back("At its roof: " + line + '.');
  return json_object(
             {{"format", json_string("sonde-advice")},
              {"version", std::to_string(version)},
              {"run_seconds", json_number(summary.find(root_path, "time")->max / 1e9)},
              {"notes",
               json_list(remarks, [](const std::string& note) { return json_string(note); })},
              {"findings", json_list(findings, to_json)}}) +
         '\n';
}

std::string print(const Summary& summary, const Options& options) {
  const std::vector<model::Finding> findings =
      analysis::findings_of(summary, options.advice.least_share);
  const double run_ns = summary.find(root_path, "time")->max;
  const std::size_t shown = options.advice.max_findings == 0
                                ? findings.size()
                                : std::min(findings.size(), options.advice.max_findings);
  if (options.instead_of_text) return as_json(std::span(findings).first(shown), summary);
  std::string text =
      findings.empty()
          ? fmt::format("No finding is worth {:g}% of this run of {}.\n",
                        100 * options.advice.least_share, as_time(run_ns))
          : fmt::format("Advice for this run of {}. {}; they may overlap.\n", as_time(run_ns),
                        kind_of_gains(std::span(findings).first(shown)));
  for (std::size_t index = 0; index < shown; ++index) {
    const model::Finding& finding = findings[index];
    text += fmt::format("\n{}. {} in {}: {} {:.6f} s ({:.0f}%)\n", index + 1, finding.rule,
                        support::clip_middle(support::printable(heading_of(finding)),
                                             2 * options.layout.max_column_width),
                        finding.at_most_ns ? "about" : "up to", finding.gain_ns / 1e9,
                        100 * finding.gain_ns / std::max(run_ns, 1.0));
    const auto first = std::ranges::find(findings, finding.change, &model::Finding::change);
    const std::string change = &*first == &finding
                                   ? finding.change
                                   : fmt::format("As in {}.", first - findings.begin() + 1);
    text += paragraph("Seen:", evidence_of(finding, summary)) +
            paragraph("Where:", where(finding)) + paragraph("Change:", change);
  }
  const std::string hotspots = roof_lines(summary) + hotspot_lines(summary, options.layout);
  if (shown > 0 || !hotspots.empty()) text += '\n';
  if (shown < findings.size())
    text += fmt::format("Lesser findings, left out: {}.\n{}", findings.size() - shown,
                        hotspots.empty() ? "" : "\n");
  return page(summary, options, text + hotspots + coverage_of(summary) + '\n', "");
}

}  // namespace

const TextWriter advice{[](const Profile& profile, const Options& options) {
                          return analysis::examine(profile, options.skipped_callers);
                        },
                        print};

}  // namespace sonde::output
