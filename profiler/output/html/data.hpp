// The parts of a run's data, as JSON. The script that shows a part describes its keys.
#pragma once

#include "analysis/call_sites.hpp"
#include "analysis/timeline.hpp"
#include "output/json_text.hpp"
#include "output/writers.hpp"

namespace sonde::output::html {

using Ranks = std::span<const Profile>;

inline std::string text(std::string_view bytes) { return json_string(bytes, true); }
inline std::string number(auto value) { return json_number(static_cast<double>(value)); }
inline std::string flag(bool is_set) { return is_set ? "true" : "false"; }

/// A call site, or where a finding is; `null` if nothing of it is known.
inline std::string place_of(const model::Location& location) {
  if (location.text().empty()) return "null";
  return json_object({{"text", text(location.text())},
                      {"file", text(location.file)},
                      {"line", number(location.line)}});
}

/// Calls `visit` with that view of each rank's profile in turn. One without callers is not copied.
inline void for_each_view(Ranks ranks, analysis::Callers shown, const Options& options,
                          const std::function<void(const Profile&)>& visit) {
  for (const Profile& profile : ranks) {
    if (analysis::has_callers(profile.tree)) {
      visit(analysis::with_callers(profile, shown, options.skipped_callers));
    } else {
      visit(profile);
    }
  }
}

/// Appends the tree of the flame graph, and the metrics' own values in it. `rows` is the tree of
/// the table of regions, whose paths the flame graph shares.
void append_stacks(Ranks ranks, const model::CallTree& rows, const Options& options,
                   std::string& page);

/// The sampled functions, each with the samples in which it was the innermost.
std::string functions_of(Ranks ranks);

/// The rows of kernel-report's tables, and one for the memsets.
std::string gpu_work_of(Ranks ranks, const Options& options);

/// The hot lines and those of the findings, and the text around them. Of all the page's parts, only
/// this one reads files.
std::string source_of(Ranks ranks, std::span<const model::Finding> findings,
                      const Options& options);

std::string timeline_of(const analysis::Timeline& timeline);

}  // namespace sonde::output::html
