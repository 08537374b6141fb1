// The changes that advice might ask for, and what each does to a window.
#pragma once

#include "waits/balance.hpp"

namespace sonde::waits {

/// Those that may gain `least_ns`, the most promising first, and at most `most` of them.
std::vector<model::Fix> choose_fixes(const model::Waits& waits, double least_ns, std::size_t most);

/// What a change may need to know of a window.
struct Window {
  Mail& mail;
  Graph& graph;
  const Paths& paths;
  std::span<const Habits> habits;
  const RankBalance& ranks;  ///< which has found the window's phases
};

/// Every part calls this, with the same fix, which is no remedy.
void apply(const model::Fix& fix, const Window& window, Durations& durations);

/// Messages and collectives take no time, and ranks wait only for one another.
void make_network_ideal(const Graph& graph, const Paths& paths, Durations& durations);

}  // namespace sonde::waits
