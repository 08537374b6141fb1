// The backward pass: the cost of each delay, after Böhme and others (2010), and the critical path.
#pragma once

#include "waits/graph.hpp"
#include "waits/mail.hpp"

namespace sonde::waits {

/// What one piece of work, or the own time of one step, is to blame for. In nanoseconds.
struct Blame {
  double cost = 0;       ///< the waiting that it caused, which sums to all waiting of threads
  double passed_on = 0;  ///< the part of that which came through other waits
  double on_path = 0;
};

struct Blames {
  std::vector<Blame> works, steps;
  std::vector<model::Stretch> stretches;
};

/// The critical path runs from `path_end`, the end of the window before, to the latest exit of a
/// lead, which becomes the new `path_end`.
Blames blame(Mail& mail, const Graph& graph, const Paths& paths, std::int64_t& path_end);

}  // namespace sonde::waits
