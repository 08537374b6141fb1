#include "output/folded_stacks.hpp"

#include <fmt/core.h>

#include "analysis/call_sites.hpp"
#include "analysis/functions.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using model::FrameKind;
using model::PathId;
using model::Profile;
using model::root_path;

std::string name_in_a_stack(const model::Frame& frame) {
  std::string name = support::printable(
      frame.kind == FrameKind::function ? analysis::function_name(frame) : frame.title());
  if (name.find_first_not_of(' ') == name.npos) return "(no name)";
  for (std::size_t at = 0; (at = name.find(';', at)) != name.npos;) name.replace(at, 1, "\\x3B");
  // flamegraph.pl would take the number in `step 3` for a count.
  const std::size_t before_number = name.find_last_not_of("0123456789.");
  if (before_number < name.size() - 1 && name[before_number] == ' ') name[before_number] = '_';
  return name;
}

class Stacks {
 public:
  void add(const Profile& measured, std::string_view metric_name) {
    const auto metric = measured.metrics.find(metric_name);
    if (!metric) return;
    // A sample's own stack has the call that it fell in, and the callers of that call.
    const bool is_sampled = *metric == "samples" || *metric == "sample_time";
    const Profile profile = analysis::with_callers(
        measured, is_sampled ? analysis::Callers::none : analysis::Callers::paths);
    const std::vector<PathId> places = add_paths(profile.tree, is_sampled);
    if (*metric != "time") {
      return profile.column(*metric).for_each(
          [&](PathId path, model::Number value) { values_[places[path]] += value; });
    }
    const std::vector<std::uint64_t> exclusive = analysis::exclusive_ns(profile);
    for (PathId path = 0; path < places.size(); ++path) values_[places[path]] += exclusive[path];
  }

  [[nodiscard]] std::string text() const {
    std::vector<std::string> lines;
    values_.for_each([&](PathId path, model::Number value) {
      if (value > 0.5)
        lines.push_back(fmt::format("{} {:.0f}\n", stack_of(path), static_cast<double>(value)));
    });
    std::ranges::sort(lines);
    std::string text;
    for (const std::string& line : lines) text += line;
    return text;
  }

 private:
  std::vector<PathId> add_paths(const model::CallTree& tree, bool without_calls) {
    std::vector<PathId> places(tree.size());
    for (PathId path = 1; path < tree.size(); ++path) {
      const FrameKind kind = tree.kind(path);
      places[path] = places[tree.parent(path)];
      if (kind != FrameKind::thread && !(is_call(kind) && without_calls))
        places[path] = names_.add(places[path], {FrameKind::region, name_in_a_stack(tree[path])});
    }
    return places;
  }

  [[nodiscard]] std::string stack_of(PathId path) const {
    if (path == root_path) return "(no region)";
    std::vector<std::string_view> names;
    for (; path != root_path; path = names_.parent(path)) names.push_back(names_[path].name);
    std::string stack(names.back());
    for (names.pop_back(); !names.empty(); names.pop_back()) stack.append(";").append(names.back());
    return stack;
  }

  model::CallTree names_;
  model::Column<model::Number> values_;  ///< by path of `names_`
};

}  // namespace

std::string folded_stacks(std::span<const Profile> ranks, std::string_view metric) {
  Stacks stacks;
  for (const Profile& profile : ranks) stacks.add(profile, metric);
  return stacks.text();
}

}  // namespace sonde::output
