// Sharing work evenly, phase by phase, so that an imbalance which moves is evened out too.
#pragma once

#include <set>

#include "waits/replay.hpp"
#include "waits/tally.hpp"

namespace sonde::waits {

/// For each piece of work: how many of its nanoseconds may be moved to another rank or thread.
using Movable = std::vector<double>;

/// Evens out the movable work of a team between each two of its barriers.
void balance_threads(const Graph& graph, const Movable& movable, Durations& durations);

/// A rank's phases end at *anchors*: calls that every rank makes equally often. Those are the
/// collectives, and the one other call in which ranks wait most. Servers take no part.
class RankBalance {
 public:
  enum class Aim : std::uint8_t {
    even_movable,  ///< each rank gets the mean of the movable work
    even_total,    ///< ranks give up movable work until they have the mean of all their work
  };

  RankBalance(const model::Waits& waits, std::span<const Habits> habits);

  /// Every part calls these, and this one once for each window, in their order.
  void find_phases(Mail& mail, const Graph& graph, const Paths& paths);
  void balance(Mail& mail, const Graph& graph, const Movable& movable, Aim aim,
               Durations& durations) const;

 private:
  struct Phase {
    std::uint64_t key;  ///< the same on all ranks; later its number among those keys
    std::int64_t end_ns;
    std::uint32_t last_work;
    double useful_ns;
  };

  void add_phases_of(const Graph& graph, const Paths& paths, std::uint32_t lead);
  /// Calls `visit(phase, first, last)` with the work of a track in each phase of its rank.
  void for_each_share(const Graph& graph, const Track& track, auto visit) const;

  std::span<const Habits> habits_;
  int ranks_;
  std::set<std::uint64_t> anchors_;
  std::map<std::pair<std::uint32_t, PathId>, std::uint64_t> visits_;  ///< by lead and anchor
  std::vector<Phase> phases_;
  std::vector<std::pair<std::size_t, std::size_t>> phases_of_lead_;
  std::size_t keys_ = 0;
};

}  // namespace sonde::waits
