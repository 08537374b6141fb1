#include "waits/gpu_fixes.hpp"

namespace sonde::waits {
namespace {

using model::Remedy;
namespace role = model::role;

/// A call that puts work into a stream and returns, without Sonde.
constexpr double quick_call_ns = 3'000;

/// The time of the work itself; null if that is in a later window.
double* duration_of(const Graph& graph, const Launch& launch, Durations& durations) {
  return launch.end != none ? &durations.works[graph.work_begin(launch.end)] : nullptr;
}

bool is_kernel(const Graph& graph, const Paths& paths, const Launch& launch) {
  return paths[graph.steps[launch.start].path].kind == FrameKind::kernel;
}

void scale(const Graph& graph, const Launch& launch, double left, Durations& durations) {
  if (double* ns = duration_of(graph, launch, durations)) *ns *= left;
  durations.steps[launch.start] *= left;
  durations.lags[launch.start] *= left;
}

/// Applies one remedy to one window.
class Treatment {
 public:
  Treatment(const Remedy& remedy, const Window& window, Durations& durations)
      : remedy_(remedy), graph_(window.graph), paths_(window.paths), durations_(durations) {
    const model::CallTree& tree = paths_.tree();
    is_meant_.push_back(remedy.kind == Remedy::hide_host_work && remedy.region.empty());
    for (PathId path = 1; path < tree.size(); ++path) {
      const model::Frame frame = tree[path];
      const bool is_labelled_alike = frame.detail.empty() || frame.detail == remedy.label;
      is_meant_.push_back(
          remedy.kind == Remedy::shorten_kernel ? frame.name == remedy.kernel && is_labelled_alike
          : remedy.kind == Remedy::hide_host_work
              ? is_meant_[tree.parent(path)] || frame.name == remedy.region
              : frame.kind == FrameKind::gpu_call &&
                    remedy.calls.contains(Remedy::key_of(tree[tree.parent(path)], frame)));
    }
  }

  Reach run() {
    if (remedy_.kind == Remedy::shorten_kernel) {
      shorten_kernel();
    } else if (remedy_.kind == Remedy::hide_host_work) {
      for (const Track& track : graph_.tracks) hide_host_work(track);
    } else {
      change_calls();
      for (const Launch& launch : graph_.launches) {
        if (is_meant_[graph_.steps[launch.call].path]) change_work(launch);
      }
    }
    return reach_;
  }

 private:
  void note(std::uint32_t step) {
    (graph_.leads(graph_.tracks[graph_.steps[step].track]) ? reach_.has_lead
                                                           : reach_.has_other_thread) = true;
  }

  void shorten_kernel() {
    for (std::size_t at = 0; at < graph_.works.size(); ++at) {
      if (is_meant_[graph_.works[at].label.path()]) durations_.works[at] *= 1 - remedy_.share;
    }
    for (const Launch& launch : graph_.launches) {
      if (is_meant_[graph_.steps[launch.start].path]) note(launch.call);
    }
  }

  /// Whether a call waits for something that the host then uses: a copy that is on its way to the
  /// host, or data to give to MPI.
  [[nodiscard]] bool is_for_result(std::uint32_t call) const {
    const Step& step = graph_.steps[call];
    if ((paths_[step.path].roles & role::wait) == 0) return false;
    if (call + 1 < graph_.tracks[step.track].last && paths_[graph_.steps[call + 1].path].is_mpi)
      return true;
    const auto before = std::ranges::lower_bound(graph_.launches, call - 1, {}, &Launch::call);
    return before != graph_.launches.end() && before->call == call - 1 &&
           !graph_.steps[call - 1].has(Step::awaits_gpu) &&
           paths_.tree()[graph_.steps[before->start].path].direction == model::Direction::to_host;
  }

  void change_calls() {
    for (std::uint32_t index = 0; index < graph_.track_steps(); ++index) {
      // A call that neither launches nor waits is a part of the work before a step.
      for (std::uint32_t at = graph_.work_begin(index); at < graph_.steps[index].work_end; ++at) {
        const Label label = graph_.works[at].label;
        if (label.side() != Label::own || !is_meant_[label.path()]) continue;
        durations_.works[at] = 0;
        note(index);
      }
      if (!is_meant_[graph_.steps[index].path]) continue;
      note(index);
      if (remedy_.kind == Remedy::drop_calls && is_for_result(index)) continue;
      double& ns = durations_.steps[index];
      if (remedy_.kind == Remedy::shorten_work) {
        // A copy that blocks does part of its work itself.
        ns = std::max(ns * (1 - remedy_.share),
                      graph_.steps[index].has(Step::awaits_gpu) ? 0 : std::min(ns, quick_call_ns));
        continue;
      }
      ns = remedy_.kind == Remedy::unblock ? std::min(ns, quick_call_ns) : 0;
      if (remedy_.kind != Remedy::fuse_launches) durations_.ignored[index] = Durations::all_states;
    }
  }

  void change_work(const Launch& launch) {
    // What an empty kernel takes, by its record.
    constexpr double empty_kernel_ns = 1'500;
    constexpr double usual_lag_ns = 5'000;
    if (remedy_.kind != Remedy::fuse_launches) {
      scale(graph_, launch, 1 - remedy_.share, durations_);
    } else if (double* ns = duration_of(graph_, launch, durations_)) {
      *ns = std::max(*ns - empty_kernel_ns, 0.0);
      durations_.steps[launch.start] = 0;
    }
    if (remedy_.kind != Remedy::shorten_work)
      durations_.lags[launch.start] = std::min(durations_.lags[launch.start], usual_lag_ns);
  }

  /// Work that follows a wait for the GPU can take the place of that waiting.
  void hide_host_work(const Track& track) {
    constexpr std::int64_t worth_moving_ns = 50'000;
    double waited_ns = 0;
    bool has_hidden = false;
    for (std::uint32_t index = track.first; index < track.last && !track.is_gpu(); ++index) {
      const Step& step = graph_.steps[index];
      for (std::uint32_t at = graph_.work_begin(index); at < step.work_end; ++at) {
        const Work& work = graph_.works[at];
        if (work.ns < worth_moving_ns || paths_.kind(work.label) != model::Activity::Kind::work ||
            !is_meant_[work.label.row(paths_.tree())])
          continue;
        const double hidden = std::min(durations_.works[at], waited_ns);
        durations_.works[at] -= hidden;
        waited_ns -= hidden;
        has_hidden = true;
        note(index);
      }
      if (!step.has(Step::awaits_gpu) || (paths_[step.path].roles & role::own) != 0) continue;
      if (std::exchange(has_hidden, false)) waited_ns = 0;
      waited_ns += static_cast<double>(step.waiting());
    }
  }

  const Remedy& remedy_;
  const Graph& graph_;
  const Paths& paths_;
  Durations& durations_;
  std::vector<bool> is_meant_;  ///< by path
  Reach reach_;
};

}  // namespace

void remove_gpu_overhead(const Window& window, Durations& durations) {
  // An empty launch takes 2.9 microseconds, and 4.4 with CUPTI's callbacks and its call site.
  constexpr double share_of_launch = 1.0 / 3;
  constexpr double most_of_launch_ns = 2'500;
  const Graph& graph = window.graph;
  if (graph.launches.empty()) return;
  for (std::uint32_t index = 0; index < graph.track_steps(); ++index) {
    const model::Roles roles = window.paths[graph.steps[index].path].roles;
    double& ns = durations.steps[index];
    if ((roles & role::launch) != 0) ns -= std::min(share_of_launch * ns, most_of_launch_ns);
    if ((roles & role::own) == 0) continue;
    ns = 0;
    durations.ignored[index] = Durations::all_states;
  }
  // A kernel that starts much later than that waits for another process's turn on the GPU, which
  // an earlier launch would not shorten.
  constexpr double longest_lag_ns = 100'000;
  for (const Launch& launch : graph.launches) {
    if (!is_kernel(graph, window.paths, launch)) continue;
    double& lag_ns = durations.lags[launch.start];
    const double call_ns =
        static_cast<double>(graph.steps[launch.call].exit - graph.steps[launch.call].entry);
    const double queued_ns = std::max(lag_ns - call_ns - longest_lag_ns, 0.0);
    lag_ns -= queued_ns;
    durations.steps[launch.start] += queued_ns;
  }
}

Reach apply(const Remedy& remedy, const Window& window, Durations& durations) {
  return Treatment(remedy, window, durations).run();
}

void balance_gpus(const Window& window, std::optional<std::uint64_t> family, Durations& durations) {
  const Graph& graph = window.graph;
  const auto for_each_kernel = [&](auto visit) {
    for (const Track& track : graph.tracks) {
      for (std::uint32_t at = graph.work_begin(track.first);
           track.is_gpu() && at < graph.work_begin(track.last); ++at) {
        const Label label = graph.works[at].label;
        if (window.paths[label.path()].kind == FrameKind::kernel &&
            (!family || window.paths.family(label) == family))
          visit(track.rank, durations.works[at]);
      }
    }
  };
  std::map<int, double> totals;
  for_each_kernel([&](int rank, double ns) { totals[rank] += ns; });
  std::pair<double, double> all{0, totals.size()};
  for (const auto& [rank, ns] : totals) all.first += ns;
  all = window.mail.agree(all, [](auto& sum, const auto& more) {
    sum = {sum.first + more.first, sum.second + more.second};
  });
  for_each_kernel(
      [&](int rank, double& ns) { ns *= all.first / all.second / std::max(totals[rank], 1.0); });
}

std::vector<Exchange> exchanges_of(const Graph& graph, const Paths& paths) {
  std::vector<Exchange> found;
  std::uint32_t previous = none;
  std::int64_t kernel_ns = 0;
  std::int64_t idle_from = 0;
  for (const Launch& launch : graph.launches) {
    if (!is_kernel(graph, paths, launch)) continue;
    if (previous != none && previous < launch.call &&
        graph.steps[previous].track == graph.steps[launch.call].track) {
      const auto between = std::span(graph.steps).subspan(previous + 1, launch.call - previous - 1);
      const auto wait = std::ranges::find_if(between, [&](const Step& one) {
        return one.has(Step::awaits_gpu) && (paths[one.path].roles & role::own) == 0;
      });
      if (std::any_of(wait, between.end(),
                      [](const Step& one) { return one.has(Step::has_message); })) {
        const std::int64_t overlapped =
            std::clamp<std::int64_t>(idle_from - wait->exit, 0, kernel_ns);
        found.push_back({previous + 1, launch.call, idle_from,
                         static_cast<double>(std::exchange(kernel_ns, 0) - overlapped)});
      }
    }
    if (previous != none && graph.steps[previous].track != graph.steps[launch.call].track)
      kernel_ns = idle_from = 0;
    previous = launch.call;
    if (launch.end == none) continue;
    kernel_ns += graph.work_ns(launch.end);
    idle_from = std::max(idle_from, graph.steps[launch.end].entry);
  }
  return found;
}

void hide_exchanges(const Window& window, Durations& durations) {
  const Graph& graph = window.graph;
  double spare_ns = 0;  // a step's exchanges along several axes share its long kernel
  for (const auto& [first, last, idle_from, kernel_ns] : exchanges_of(graph, window.paths)) {
    const auto copies =
        std::ranges::subrange(std::ranges::lower_bound(graph.launches, first, {}, &Launch::call),
                              std::ranges::lower_bound(graph.launches, last, {}, &Launch::call));
    std::vector<double*> parts;
    for (std::uint32_t index = first; index < last; ++index) {
      if (graph.steps[index].exit <= idle_from) continue;
      parts.push_back(&durations.steps[index]);
      for (std::uint32_t at = graph.work_begin(index + 1); at < graph.steps[index + 1].work_end;
           ++at)
        parts.push_back(&durations.works[at]);
    }
    for (const Launch& copy : copies) {
      if (copy.end != none && graph.steps[copy.end].entry > idle_from)
        parts.push_back(duration_of(graph, copy, durations));
    }
    double ns = 0;
    for (const double* part : parts) ns += *part;
    spare_ns = std::max(spare_ns, kernel_ns);
    const double hidden = std::min(ns, spare_ns);
    spare_ns -= hidden;
    const double left = 1 - hidden / std::max(ns, 1.0);
    for (double* part : parts) *part *= left;
    for (const Launch& copy : copies) durations.lags[copy.start] *= left;
  }
}

}  // namespace sonde::waits
