// advice: the findings, in sentences.
#include <fmt/format.h>

#include "analysis/advice/advice.hpp"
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

std::string print(const Summary& summary, const Options& options) {
  const std::vector<model::Finding> findings =
      analysis::findings_of(summary, options.advice.least_share);
  const double run_ns = summary.find(root_path, "time")->max;
  const std::size_t shown = options.advice.max_findings == 0
                                ? findings.size()
                                : std::min(findings.size(), options.advice.max_findings);
  std::string text =
      findings.empty()
          ? fmt::format("No finding is worth {:g}% of this run of {}.\n",
                        100 * options.advice.least_share, as_time(run_ns))
          : fmt::format(
                "Advice for this run of {}. Each gain is an upper bound; they may overlap.\n",
                as_time(run_ns));
  for (std::size_t index = 0; index < shown; ++index) {
    const model::Finding& finding = findings[index];
    text += fmt::format("\n{}. {} in {}: up to {:.6f} s ({:.0f}%)\n", index + 1, finding.rule,
                        support::clip_middle(support::printable(finding.region),
                                             2 * options.layout.max_column_width),
                        finding.gain_ns / 1e9, 100 * finding.gain_ns / std::max(run_ns, 1.0));
    const auto first = std::ranges::find(findings, finding.change, &model::Finding::change);
    const std::string change = &*first == &finding
                                   ? finding.change
                                   : fmt::format("As in {}.", first - findings.begin() + 1);
    text += paragraph("Seen:", evidence_of(finding, summary)) + paragraph("Change:", change);
  }
  if (shown > 0) text += '\n';
  if (shown < findings.size())
    text += fmt::format("Lesser findings, left out: {}.\n", findings.size() - shown);
  return page(summary, options, text + coverage_of(summary) + '\n', "");
}

}  // namespace

const TextWriter advice{
    [](const Profile& profile, const Options&) { return analysis::examine(profile); }, print};

}  // namespace sonde::output
