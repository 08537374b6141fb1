// Finds the launch of the work in a graph's conditional nodes, whose records name only the graph.
// The launches of one graph run one after another, so time decides: each is bounded by its call, by
// the work around it on its stream, by its other nodes, and by the program's waits.
#pragma once

#include <deque>
#include <functional>
#include <limits>

#include "sources/gpu/launch_table.hpp"

namespace sonde::gpu {

/// One launch of a graph that has conditional nodes.
struct Replay {
  std::uint32_t graph = 0;
  CorrelationId id = 0;
  std::uint32_t context = 0;
  std::uint32_t stream = 0;
  std::uint64_t called_ns = 0;    ///< by the host's clock
  bool begins_with_work = false;  ///< a kernel, copy or memset comes before any conditional node
};

/// A call that has returned because all earlier work of a stream, or of a context, has ended.
struct Wait {
  CorrelationId id = 0;
  std::uint32_t context = 0;
  std::optional<std::uint32_t> stream;
  std::uint64_t returned_ns = 0;  ///< by the host's clock
};

/// Not thread-safe: Attribution's lock guards it.
class Replays {
 public:
  /// Where a record is charged. If several launches are possible, the innermost path above them
  /// all.
  struct Place {
    core::PathId path = core::root_path;
    Audience audience = 0;  ///< the listeners that heard every possible launch
    Audience unsure = 0;    ///< the listeners that heard any, if the launches differ in place
  };
  using Placed = std::function<void(const Record&, const Place&)>;

  Replays(ParentOf parent_of, Placed placed) : parent_of_(parent_of), placed_(std::move(placed)) {}

  void launched(const Replay& replay, const Place& place);
  void waited(const Wait& wait);
  /// Learns from a record that has an id.
  void saw(const Record& record);
  /// Places a record that has no id, now or later. False if its graph is unknown.
  bool take(const Record& record);

  /// Places the records that can have only one place; or all, if no more is to be learnt.
  void settle(bool all);
  void remove(Audience listener);

 private:
  static constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

  /// Consecutive launches that have the same place.
  struct Series {
    Replay first;
    Replay last;
    Place place;
    std::uint64_t not_before = 0;
    std::uint64_t not_after = never;
    std::uint64_t first_work = never;  ///< the start of the first launch, if it begins with work
  };

  struct Graph {
    std::deque<Series> series;
    Place anywhere;  ///< of all its launches
  };

  /// The limits in time of each series of a graph. Both lists rise.
  struct Bounds {
    std::vector<std::uint64_t> not_before;
    std::vector<std::uint64_t> not_after;
  };

  static void learn(Graph& graph, const Record& record, bool is_its_own);
  static Bounds bounds_of(const Graph& graph);
  [[nodiscard]] Place either(Place a, const Place& b) const;
  [[nodiscard]] Place place_of(const Record& record, const Graph& graph,
                               const Bounds& bounds) const;

  ParentOf parent_of_;
  Placed placed_;
  std::map<std::uint32_t, Graph> graphs_;
  std::deque<std::uint32_t> recent_;  ///< the few graphs that learn from other work and from waits
  std::deque<Record> held_;
  std::size_t held_since_settling_ = 0;
};

}  // namespace sonde::gpu
