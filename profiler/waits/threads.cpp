// The edges inside one process: between its threads, and from a launch to its work.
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

}  // namespace

void link_threads(Linker& linker) {
  link_barriers(linker);
  link_acquires(linker);
}

}  // namespace sonde::waits
