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
  /// Where a record is charged: if several launches are possible, the innermost path above all.
  struct Place {
    core::PathId path = core::root_path;
    Audience audience = 0;  ///< the listeners that heard every possible launch
    Audience unsure = 0;    ///< the listeners that heard any, if the launches differ in place
  };
  using Placed = std::function<void(const Record&, const Place&)>;

  Replays(ParentOf parent_of, Placed placed) : parent_of_(parent_of), placed_(std::move(placed)) {}

  void launched(const Replay& replay, const Place& place) {
    if (graphs_.size() >= most_graphs && !graphs_.contains(replay.graph)) {
      if (!held_.empty()) settle(true);
      std::erase(recent_, graphs_.begin()->first);
      graphs_.erase(graphs_.begin());
    }
    Graph& graph = graphs_.try_emplace(replay.graph, Graph{{}, place}).first->second;
    std::erase(recent_, replay.graph);
    recent_.push_back(replay.graph);
    if (recent_.size() > most_recent) recent_.pop_front();

    if (Series* last = graph.series.empty() ? nullptr : &graph.series.back();
        last != nullptr && last->place.path == place.path &&
        last->place.audience == place.audience) {
      last->last = replay;
      last->not_after = never;
      return;
    }
    graph.anywhere = either(graph.anywhere, place);
    graph.series.push_back(
        {replay, replay, place, replay.called_ns - std::min(replay.called_ns, clock_tolerance_ns)});
    if (graph.series.size() > most_series) graph.series.pop_front();
  }

  void waited(const Wait& wait) {
    for (const std::uint32_t graph : recent_) {
      Series& series = graphs_.at(graph).series.back();
      const Replay& last = series.last;
      if (last.id < wait.id && last.context == wait.context &&
          wait.stream.value_or(last.stream) == last.stream)
        series.not_after = std::min(series.not_after, wait.returned_ns + clock_tolerance_ns);
    }
  }

  /// Learns from a record that has an id.
  void saw(const Record& record) {
    if (recent_.empty() || !record.has_times()) return;
    if (record.activity.direction == Direction::on_host) return;  // no stream orders it
    if (record.graph == 0) {
      for (const std::uint32_t graph : recent_) learn(graphs_.at(graph), record, false);
    } else if (const auto own = graphs_.find(record.graph); own != graphs_.end()) {
      learn(own->second, record, true);
    }
  }

  /// Places a record that has no id, now or later. False if its graph is unknown.
  bool take(const Record& record) {
    const auto graph = graphs_.find(record.graph);
    if (graph == graphs_.end()) return false;
    if (graph->second.series.size() == 1) {
      placed_(record, graph->second.series.front().place);
      return true;
    }
    held_.push_back(record);
    if (++held_since_settling_ >= records_between_settling) settle(false);
    return true;
  }

  /// Places the records that can have only one place; or all, if no more is to be learnt.
  void settle(bool all) {
    held_since_settling_ = 0;
    std::map<std::uint32_t, Bounds> bounds;
    std::size_t left = held_.size();
    for (Record& record : std::exchange(held_, {})) {
      const Graph& graph = graphs_.at(record.graph);
      const auto [known, is_new] = bounds.try_emplace(record.graph);
      if (is_new) known->second = bounds_of(graph);
      const Place place = place_of(record, graph, known->second);
      if (place.unsure == 0 || all || left > most_held) {
        placed_(record, place);
      } else {
        held_.push_back(std::move(record));
      }
      --left;
    }
  }

  void remove(Audience listener) {
    const auto remove_from = [others = static_cast<Audience>(~listener)](Place& place) {
      place.audience &= others;
      place.unsure &= others;
    };
    for (auto& [id, graph] : graphs_) {
      remove_from(graph.anywhere);
      for (Series& series : graph.series) remove_from(series.place);
    }
  }

 private:
  static constexpr std::uint64_t clock_tolerance_ns = 50'000;  // the GPU's clock is interpolated
  static constexpr std::size_t most_graphs = std::size_t{1} << 14U;
  static constexpr std::size_t most_recent = 16;
  static constexpr std::size_t most_series = std::size_t{1} << 16U;
  static constexpr std::size_t most_held = std::size_t{1} << 17U;
  static constexpr std::size_t records_between_settling = std::size_t{1} << 13U;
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

  static void learn(Graph& graph, const Record& record, bool is_its_own) {
    const auto follows = [&](const Replay& replay) {
      return is_its_own || (record.context == replay.context && record.stream == replay.stream);
    };
    const auto next = std::ranges::partition_point(
        graph.series, [&](const Series& one) { return one.first.id <= record.id; });
    if (next != graph.series.end() && follows(next->first))
      next->not_before = std::max(next->not_before, record.end_ns);
    if (next == graph.series.begin()) return;
    auto before = std::prev(next);
    if (is_its_own && record.id == before->first.id && before->first.begins_with_work)
      before->first_work = std::min(before->first_work, record.start_ns);
    if (record.id <= before->last.id) {  // the record is in the midst of the series `before`
      if (before == graph.series.begin()) return;
      --before;
    }
    if (follows(before->last)) before->not_after = std::min(before->not_after, record.start_ns);
  }

  static Bounds bounds_of(const Graph& graph) {
    Bounds bounds;
    std::uint64_t reached = 0;
    for (const Series& one : graph.series) {
      reached = std::max({reached, one.not_before, one.first_work != never ? one.first_work : 0});
      bounds.not_before.push_back(reached);
      bounds.not_after.push_back(one.not_after);
    }
    for (std::size_t later = bounds.not_after.size(); later-- > 1;)
      bounds.not_after[later - 1] = std::min(bounds.not_after[later - 1], bounds.not_after[later]);
    return bounds;
  }

  [[nodiscard]] Place either(Place a, const Place& b) const {
    a.unsure |= b.unsure;
    if (a.path != b.path || a.audience != b.audience) a.unsure |= a.audience | b.audience;
    a.audience &= b.audience;
    for (core::PathId other = b.path; a.path != other;) {
      core::PathId& deeper = a.path > other ? a.path : other;
      deeper = parent_of_(deeper);
    }
    return a;
  }

  [[nodiscard]] Place place_of(const Record& record, const Graph& graph,
                               const Bounds& bounds) const {
    constexpr std::ptrdiff_t most_compared = 16;
    const auto first =
        std::ranges::lower_bound(bounds.not_after, record.end_ns) - bounds.not_after.begin();
    const auto end =
        std::ranges::upper_bound(bounds.not_before, record.start_ns) - bounds.not_before.begin();
    if (!record.has_times() || first >= end || end - first > most_compared) return graph.anywhere;
    Place place = graph.series[first].place;
    for (auto other = first + 1; other < end; ++other)
      place = either(place, graph.series[other].place);
    return place;
  }

  ParentOf parent_of_;
  Placed placed_;
  std::map<std::uint32_t, Graph> graphs_;
  std::deque<std::uint32_t> recent_;  ///< the few graphs that learn from other work and from waits
  std::deque<Record> held_;
  std::size_t held_since_settling_ = 0;
};

}  // namespace sonde::gpu
