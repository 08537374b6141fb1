#include "waits/linker.hpp"

#include <unordered_map>

namespace sonde::waits {
namespace {

constexpr std::int64_t long_ago = std::numeric_limits<std::int64_t>::min();

/// Whether all members of a group leave such a step together.
bool joins_all(WaitState state) {
  return state == WaitState::collective || state == WaitState::barrier ||
         state == WaitState::idle_thread;
}

/// A rank whose clock is behind gets its messages before they are sent. Returns whether any part
/// has put a clock forward.
bool correct_clocks(Linker& linker) {
  Graph& graph = linker.graph;
  for (const Track& track : graph.tracks) {
    const auto behind = linker.behind_ns.find(track.rank);
    if (behind == linker.behind_ns.end()) continue;
    for (std::uint32_t index = track.first; index < track.last; ++index) {
      graph.steps[index].entry += behind->second;
      graph.steps[index].exit += behind->second;
    }
  }
  return linker.mail.most(!linker.behind_ns.empty());
}

/// Tells each source of its edges.
void add_outputs(Mail& mail, Graph& graph) {
  for (std::uint32_t index = 0; index < graph.inputs.size(); ++index) {
    const Input& input = graph.inputs[index];
    const Step& target = graph.steps[input.step];
    mail.post(input.source.part, Output{{mail.part(), input.step},
                                        target.track != none ? graph.tracks[target.track].key() : 0,
                                        input.source.step,
                                        input.state,
                                        target.cause == index});
  }
  std::vector<Output> unsorted;
  graph.output_ends.assign(graph.steps.size(), 0);
  mail.exchange<Output>([&](const Output& output) {
    unsorted.push_back(output);
    ++graph.output_ends[output.step];
  });
  std::exclusive_scan(graph.output_ends.begin(), graph.output_ends.end(), graph.output_ends.begin(),
                      std::uint32_t{0});
  graph.outputs.resize(unsorted.size());
  for (const Output& output : unsorted) graph.outputs[graph.output_ends[output.step]++] = output;
}

/// Two tracks were last in step at a collective or a barrier, or when one waited for the other.
void find_last_meetings(Graph& graph, const Track& track) {
  std::int64_t with_ranks = long_ago;
  std::int64_t with_threads = long_ago;
  std::unordered_map<std::uint32_t, std::int64_t> with_peer;
  for (std::uint32_t index = track.first; index < track.last; ++index) {
    Step& step = graph.steps[index];
    const std::int64_t met_all = std::exchange(step.since, long_ago);
    if (step.cause != none) {
      if (is_for_rank(step.state)) step.since = with_ranks;
      if (is_for_thread(step.state)) step.since = with_threads;
      if (!joins_all(step.state)) {
        std::int64_t& met =
            with_peer.try_emplace(graph.inputs[step.cause].peer, long_ago).first->second;
        step.since = std::max(step.since, std::exchange(met, step.ready));
      }
    }
    for (const Output& output : graph.outputs_of(index)) {
      if (output.is_cause && output.peer != 0) with_peer[output.peer] = step.entry;
    }
    if (step.has(Step::forks)) with_threads = step.entry;
    if (met_all != long_ago) (step.has(Step::ends_phase) ? with_threads : with_ranks) = met_all;
  }
}

}  // namespace

Linker::Linker(Mail& used, Graph& linked, std::span<const std::uint32_t> parts)
    : mail(used), graph(linked), parts_(parts), requests_(linked.requests) {
  graph.steps.resize(graph.track_steps());
  for (Step& step : graph.steps) {
    step = {step.entry, step.exit,       step.path,  step.track, step.work_end,
            step.flags, WaitState::none, step.entry, long_ago};
  }
  graph.inputs.clear();
  graph.first_comers.clear();
  graph.launches.clear();
  graph.out_of_order = 0;
}

bool Linker::connect(const Source& from, std::uint32_t to, WaitState state) {
  Step& step = graph.steps[to];
  if (step.has(Step::is_removed)) return true;
  if (from.ns >= step.exit) return false;
  if (from.ns > step.ready) {
    // A late sender is also late to receive, but that is not the news.
    const bool is_explained = step.state == WaitState::late_sender &&
                              state == WaitState::late_receiver &&
                              from.ns - step.ready < step.waiting();
    if (!is_explained) step.state = state;
    step.ready = from.ns;
    step.cause = static_cast<std::uint32_t>(graph.inputs.size());
  }
  if (joins_all(state)) step.since = from.ns;
  ++step.inputs;
  graph.inputs.push_back({from.address, from.ns, from.peer, to, state});
  return true;
}

Source Linker::latest_of(std::span<const Source> sources) {
  const std::int64_t ns = std::ranges::max(sources, {}, &Source::ns).ns;
  const auto hub = static_cast<std::uint32_t>(graph.steps.size());
  graph.steps.push_back({.entry = ns, .exit = ns + 1, .ready = ns - 1});
  for (const Source& one : sources) connect(one, hub, WaitState::none);
  return source(hub);
}

void link(Mail& mail, Graph& graph, std::span<const std::uint32_t> parts) {
  constexpr int most_corrections = 4;
  for (int corrections = 0;; ++corrections) {
    Linker linker(mail, graph, parts);
    link_messages(linker);
    if (corrections < most_corrections && correct_clocks(linker)) continue;
    link_collectives(linker);
    link_threads(linker);
    link_gpus(linker);
    break;
  }
  add_outputs(mail, graph);
  for (const Track& track : graph.tracks) find_last_meetings(graph, track);
}

}  // namespace sonde::waits
