// The edges from a GPU's work: to the calls that wait for it, and to the work of other streams.
#include <algorithm>
#include <map>

#include "waits/linker.hpp"

namespace sonde::waits {
namespace {

using Steps = std::vector<std::uint32_t>;

/// Within this time of an end of GPU work, a call returns or other work starts because of it.
constexpr std::int64_t latency_ns = 20'000;

/// The steps of one rank that have to do with its GPUs, each list in the order of time.
struct GpuSteps {
  Steps ends;  ///< each begins where a kernel or a copy ends
  Steps synchronisations;
  std::vector<Launch> launches;
  std::vector<StreamMark> marks;
};

/// Goes through the calls in the order in which they were made, as the driver does.
class StreamOrder {
 public:
  explicit StreamOrder(Linker& linker) : linker_(linker), graph_(linker.graph) {}

  void follow(const GpuSteps& rank) {
    auto mark = rank.marks.begin();
    for (const Launch& launch : rank.launches) {
      for (; mark != rank.marks.end() && entry(mark->step) <= entry(launch.call); ++mark)
        take(*mark);
      take(launch);
    }
    for (; mark != rank.marks.end(); ++mark) take(*mark);
  }

 private:
  struct Stream {
    Steps last;     ///< the ends that it is idle after
    Steps awaited;  ///< by its next work
  };

  [[nodiscard]] std::int64_t entry(std::uint32_t step) const { return graph_.steps[step].entry; }

  void connect(const Steps& ends, std::uint32_t to, WaitState state) {
    for (const std::uint32_t end : ends) {
      if (graph_.steps[end].track != graph_.steps[to].track)
        linker_.connect(linker_.source(end), to, state);
    }
  }

  void take(const Launch& launch) {
    Stream& stream = streams_[graph_.tracks[graph_.steps[launch.start].track].stream];
    connect(std::exchange(stream.awaited, {}), launch.start, WaitState::stream);
    stream.last.assign(launch.end != none ? 1 : 0, launch.end);
    if (graph_.steps[launch.call].has(Step::awaits_gpu))
      connect(stream.last, launch.call, WaitState::gpu);
  }

  void take(const StreamMark& mark) {
    if (mark.records) return void(events_[mark.event] = streams_[mark.stream].last);
    const Steps ends = mark.join == Join::stream ? streams_[mark.stream].last : events_[mark.event];
    if (mark.join != Join::stream_wait) return connect(ends, mark.step, WaitState::gpu);
    Stream& stream = streams_[mark.stream];
    for (const std::uint32_t end : ends) {
      if (std::ranges::count(stream.last, end) > 0) continue;
      stream.last.push_back(end);
      stream.awaited.push_back(end);
    }
  }

  Linker& linker_;
  const Graph& graph_;
  std::map<std::uint64_t, Stream> streams_;
  std::map<std::uint64_t, Steps> events_;
};

/// A call that names no stream waits for all work that has ended by the time it returns. So does
/// one that the recorded order does not explain, as with the default stream, or in a graph.
void link_synchronisations(Linker& linker, const GpuSteps& rank) {
  const std::vector<Step>& steps = linker.graph.steps;
  // A fix may take away all calls of one path, so the next path waits for the same work.
  std::map<std::uint32_t, std::pair<std::uint32_t, PathId>> last_of_stream;
  auto end = rank.ends.begin();
  for (const std::uint32_t call : rank.synchronisations) {
    for (; end != rank.ends.end() && steps[*end].entry < steps[call].exit; ++end)
      last_of_stream[steps[*end].track] = {*end, model::root_path};
    if (steps[call].inputs > 0 && steps[call].own_ns() < 2 * latency_ns) continue;
    for (auto& [stream, last] : last_of_stream) {
      if (std::exchange(last.second, steps[call].path) != steps[call].path)
        linker.connect(linker.source(last.first), call, WaitState::gpu);
    }
  }
}

/// The driver's queue holds about a thousand launches. When it is full, a launch waits for room.
void link_full_queue(Linker& linker, const GpuSteps& rank) {
  constexpr std::ptrdiff_t many = 256;
  const std::vector<Step>& steps = linker.graph.steps;
  auto end = rank.ends.begin();
  std::ptrdiff_t launched = 0;
  for (const Launch& launch : rank.launches) {
    const Step& call = steps[launch.call];
    while (end != rank.ends.end() && steps[*end].entry < call.exit) ++end;
    const std::ptrdiff_t ended = end - rank.ends.begin();
    if (++launched - ended >= many && ended > 0 && call.inputs == 0 &&
        steps[*(end - 1)].entry > call.entry)
      linker.connect(linker.source(*(end - 1)), launch.call, WaitState::gpu);
  }
}

/// Work that starts long after it could have, and just as that of another stream ends, waited for
/// that: by the rules of the default stream, or for room on the GPU.
void link_streams(Linker& linker, const Track& stream, const GpuSteps& rank) {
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

void find_launches(Graph& graph) {
  const ByKey<Mark> calls(graph.releases);
  for (const Mark& arrival : graph.acquires) {
    const Track& stream = graph.tracks[graph.steps[arrival.step].track];
    if (const Mark* call = stream.is_gpu() ? calls.find(arrival.key) : nullptr)
      graph.launches.push_back(
          {call->step, arrival.step, arrival.step + 1 < stream.last ? arrival.step + 1 : none});
  }
  std::ranges::stable_sort(graph.launches, {}, &Launch::call);
}

}  // namespace

void link_gpus(Linker& linker) {
  Graph& graph = linker.graph;
  if (std::ranges::none_of(graph.tracks, &Track::is_gpu)) return;
  find_launches(graph);
  std::map<int, GpuSteps> ranks;
  for (const Track& track : graph.tracks) {
    GpuSteps& rank = ranks[track.rank];
    for (std::uint32_t index = track.first; index < track.last; ++index) {
      if (track.is_gpu() && graph.work_ns(index) > 0) rank.ends.push_back(index);
      if (graph.steps[index].has(Step::awaits_gpu)) rank.synchronisations.push_back(index);
    }
  }
  for (const Launch& launch : graph.launches)
    ranks[linker.rank_of(launch.call)].launches.push_back(launch);
  for (const StreamMark& mark : graph.stream_marks)
    ranks[linker.rank_of(mark.step)].marks.push_back(mark);
  const auto entry = [&](std::uint32_t step) { return graph.steps[step].entry; };
  for (auto& [number, rank] : ranks) {
    std::ranges::sort(rank.ends, {}, entry);
    std::ranges::sort(rank.synchronisations, {},
                      [&](std::uint32_t one) { return graph.steps[one].exit; });
    std::ranges::stable_sort(rank.launches, {}, [&](const Launch& one) { return entry(one.call); });
    std::ranges::stable_sort(rank.marks, {},
                             [&](const StreamMark& one) { return entry(one.step); });
    StreamOrder(linker).follow(rank);
    link_synchronisations(linker, rank);
    link_full_queue(linker, rank);
  }
  for (const Track& track : graph.tracks) {
    if (track.is_gpu()) link_streams(linker, track, ranks[track.rank]);
  }
}

}  // namespace sonde::waits
