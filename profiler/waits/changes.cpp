#include "waits/changes.hpp"

#include <fmt/format.h>

#include "analysis/call_sites.hpp"
#include "analysis/kernel_names.hpp"
#include "support/text.hpp"

namespace sonde::waits {
namespace {

/// What a name stands for: rows, with all that is below them, and sampled functions.
class Named {
 public:
  Named(const std::string& name, const Paths& paths) {
    const model::CallTree& tree = paths.tree();
    const analysis::KernelNames kernels(tree.frames());
    for (FrameId id = 0; id < tree.frames().size(); ++id) {
      const model::Frame frame = tree.frames()[id];
      const model::Place place = analysis::place_of(frame);
      const bool is_at_line = place.line > 0 && place.location().line_text() == name;
      frames_.push_back(id > 0 && (frame.title() == name || place.function == name || is_at_line ||
                                   kernels[frame] == name || frame.detail == name ||
                                   (frame.kind == FrameKind::kernel &&
                                    analysis::short_function_name(frame.name) == name)));
    }
    rows_.push_back(false);
    for (PathId path = 1; path < tree.size(); ++path) {
      const bool is_path = name.find('/') != name.npos &&
                           ('/' + analysis::path_name(tree, path)).ends_with('/' + name);
      rows_.push_back(rows_[tree.parent(path)] || frames_[tree.frame_id(path)] || is_path);
    }
  }

  [[nodiscard]] bool is_anything() const {
    return std::ranges::count(frames_, true) + std::ranges::count(rows_, true) > 0;
  }
  [[nodiscard]] bool has_row(PathId path) const { return rows_[path]; }
  [[nodiscard]] bool has_line(FrameId line) const { return frames_[line]; }

 private:
  std::vector<bool> frames_;
  std::vector<bool> rows_;
};

/// A short piece of work has too few samples, and gets the share of all such pieces of its track.
Movable named_work(const Named& named, const Window& window, const Durations& durations) {
  constexpr std::int64_t well_sampled_ns = 20'000'000;
  const Graph& graph = window.graph;
  struct Sampled {
    double named = 0;
    double all = 0;
  };
  Movable movable(graph.works.size());
  auto sample = graph.samples.begin();
  for (const Track& track : graph.tracks) {
    const std::uint32_t last = graph.work_begin(track.last);
    std::map<std::uint32_t, Sampled> of_work;
    std::map<Label, Sampled> of_label;
    for (; sample != graph.samples.end() && sample->work < last; ++sample) {
      const Work& work = graph.works[sample->work];
      Sampled& sum = work.ns >= well_sampled_ns ? of_work[sample->work] : of_label[work.label];
      sum.named += named.has_line(sample->line) ? sample->ns : 0;
      sum.all += sample->ns;
    }
    for (std::uint32_t at = graph.work_begin(track.first); at < last; ++at) {
      const Work& work = graph.works[at];
      const Sampled sum = named.has_row(work.label.row(window.paths.tree())) ? Sampled{1, 1}
                          : work.ns >= well_sampled_ns                       ? of_work[at]
                                                                             : of_label[work.label];
      if (sum.all > 0) movable[at] = durations.works[at] * sum.named / sum.all;
    }
  }
  return movable;
}

/// `left` is the share of its time that the named keeps.
void shorten(const Named& named, double left, const Window& window, Durations& durations) {
  const Movable movable = named_work(named, window, durations);
  for (std::size_t at = 0; at < movable.size(); ++at)
    durations.works[at] -= movable[at] * (1 - left);
  for (Sample& sample : window.graph.samples) sample.ns *= named.has_line(sample.line) ? left : 1;
  for (std::uint32_t index = 0; index < window.graph.track_steps(); ++index) {
    const Step& step = window.graph.steps[index];
    // A stream's step is the time before a kernel, and no part of it.
    if (!named.has_row(step.path) || window.graph.tracks[step.track].is_gpu()) continue;
    durations.steps[index] *= left;
    if (left == 0) durations.ignored[index] = Durations::all_states;
  }
}

}  // namespace

void check(const Change& change, const Paths& paths) {
  if (change.kind == Change::Kind::ideal_network || Named(change.name, paths).is_anything()) return;
  constexpr std::size_t most_listed = 8;
  const model::Frames& frames = paths.tree().frames();
  const analysis::KernelNames kernels(frames);
  std::set<std::string> alike;
  for (FrameId id = 1; id < frames.size() && alike.size() < most_listed; ++id) {
    const std::string name = kernels[frames[id]];
    if (support::lower_case(name).find(support::lower_case(change.name)) != name.npos)
      alike.insert(name);
  }
  throw std::invalid_argument(
      fmt::format("the trace has no region, call, kernel or sampled function '{}'{}{}", change.name,
                  alike.empty() ? "" : "; it has: ", fmt::join(alike, ", ")));
}

void apply(const Change& change, const Window& window, Durations& durations) {
  if (change.kind == Change::Kind::ideal_network)
    return make_network_ideal(window.graph, window.paths, durations);
  const Named named(change.name, window.paths);
  if (change.kind != Change::Kind::balance)
    return shorten(named, change.kind == Change::Kind::remove ? 0 : 1 / change.factor, window,
                   durations);
  balance_threads(window.graph, named_work(named, window, durations), durations);
  window.ranks.balance(window.mail, window.graph, named_work(named, window, durations),
                       RankBalance::Aim::even_movable, durations);
}

}  // namespace sonde::waits
