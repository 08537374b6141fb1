// The edges inside one process: between its threads, and between them and its GPUs.
#include "waits/linker.hpp"

namespace sonde::waits {
namespace {

WaitState state_of(Join join) {
  if (join == Join::fork) return WaitState::idle_thread;
  if (join == Join::lock) return WaitState::lock;
  return join == Join::task ? WaitState::task : WaitState::launch;
}

void link_barriers(Linker& linker) {
  std::vector<Meeting>& barriers = linker.graph.barriers;
  std::ranges::sort(barriers, {},
                    [](const Meeting& one) { return std::pair(one.group, one.step); });
  std::vector<Source> arrivals;
  for (auto member = barriers.begin(); member != barriers.end(); arrivals.clear()) {
    for (const std::uint64_t group = member->group;
         member != barriers.end() && member->group == group; ++member)
      arrivals.push_back(linker.source(member->step));
    const Source latest = linker.latest_of(arrivals);
    for (const Source& arrival : arrivals)
      linker.connect(latest, arrival.address.step, WaitState::barrier);
  }
}

void link_acquires(Linker& linker) {
  Graph& graph = linker.graph;
  const auto place = [&](const Mark& one) {
    return std::pair(one.key, graph.steps[one.step].entry);
  };
  std::ranges::sort(graph.releases, {}, place);
  for (const Mark& acquire : graph.acquires) {
    const Step& step = graph.steps[acquire.step];
    const auto later =
        std::ranges::lower_bound(graph.releases, std::pair(acquire.key, step.exit), {}, place);
    if (later != graph.releases.begin() && (later - 1)->key == acquire.key) {
      if (graph.steps[(later - 1)->step].track != step.track)
        linker.connect(linker.source((later - 1)->step), acquire.step, state_of(acquire.join));
    } else if (acquire.join == Join::none && later != graph.releases.end() &&
               later->key == acquire.key) {
      ++graph.out_of_order;
    }
  }
}

/// The steps of one rank that have to do with its GPUs, each list in the order of time.
struct GpuSteps {
  std::vector<std::uint32_t> ends;  ///< each begins where a kernel or a copy ends
  std::vector<std::uint32_t> synchronisations;
};

/// The trace does not say which streams a call waits for. So it is taken to wait for all work that
/// has ended by the time it returns, which is exact for a synchronisation of the device.
void link_synchronisations(Linker& linker, const GpuSteps& rank) {
  const std::vector<Step>& steps = linker.graph.steps;
  std::map<std::uint32_t, std::uint32_t> last_of_stream;
  auto end = rank.ends.begin();
  for (const std::uint32_t call : rank.synchronisations) {
    for (; end != rank.ends.end() && steps[*end].entry < steps[call].exit; ++end)
      last_of_stream[steps[*end].track] = *end;
    for (const auto& [stream, last] : std::exchange(last_of_stream, {}))
      linker.connect(linker.source(last), call, WaitState::gpu);
  }
}

/// Work that starts long after it could have, and just as that of another stream ends, waited for
/// that: by an event, by the rules of the default stream, or for room on the GPU.
void link_streams(Linker& linker, const Track& stream, const GpuSteps& rank) {
  constexpr std::int64_t latency_ns = 20'000;
  const std::vector<Step>& steps = linker.graph.steps;
  for (std::uint32_t index = stream.first; index < stream.last; ++index) {
    if (steps[index].own_ns() < latency_ns) continue;
    const auto later = std::ranges::lower_bound(
        rank.ends, steps[index].exit, {}, [&](std::uint32_t one) { return steps[one].entry; });
    if (later == rank.ends.begin()) continue;
    const Step& other = steps[*(later - 1)];
    if (other.track != steps[index].track && steps[index].exit - other.entry < latency_ns)
      linker.connect(linker.source(*(later - 1)), index, WaitState::stream);
  }
}

}  // namespace

void link_threads(Linker& linker) {
  link_barriers(linker);
  link_acquires(linker);
}

void link_gpus(Linker& linker) {
  const Graph& graph = linker.graph;
  if (std::ranges::none_of(graph.tracks, &Track::is_gpu)) return;
  std::map<int, GpuSteps> ranks;
  for (const Track& track : graph.tracks) {
    GpuSteps& rank = ranks[track.rank];
    for (std::uint32_t index = track.first; index < track.last; ++index) {
      if (track.is_gpu() && graph.work_ns(index) > 0) rank.ends.push_back(index);
      if (graph.steps[index].has(Step::awaits_gpu)) rank.synchronisations.push_back(index);
    }
  }
  for (auto& [number, rank] : ranks) {
    std::ranges::sort(rank.ends, {}, [&](std::uint32_t one) { return graph.steps[one].entry; });
    std::ranges::sort(rank.synchronisations, {},
                      [&](std::uint32_t one) { return graph.steps[one].exit; });
    link_synchronisations(linker, rank);
  }
  for (const Track& track : graph.tracks) {
    if (track.is_gpu()) link_streams(linker, track, ranks[track.rank]);
  }
}

}  // namespace sonde::waits
