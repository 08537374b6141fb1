// Charges GPU work to the calls that launched it. Correlation ids decide, and timestamps only for
// the records that have no id.
#pragma once

#include <atomic>
#include <set>

#include "sources/gpu/accumulator.hpp"
#include "sources/gpu/replays.hpp"

namespace sonde::gpu {

/// Any thread may call each function. Launches and records take different locks, so that a thread
/// that launches does not wait while a buffer of records is worked through.
class Attribution {
 public:
  using Listener = Audience;  ///< with one bit set
  /// Gets the timed records that a tracing listener heard, each with the id of its launch or 0.
  using Tracer = void (*)(const Record& record, CorrelationId launch);

  explicit Attribution(ParentOf parent_of, Tracer tracer = nullptr)
      : parent_of_(parent_of), tracer_(tracer) {}

  /// Nothing if every bit of an Audience is taken.
  std::optional<Listener> join() {
    const std::scoped_lock lock(mutex_);
    for (Listener listener = 1; listener != 0; listener <<= 1U) {
      if (accumulators_.try_emplace(listener).second) return listener;
    }
    return std::nullopt;
  }

  void leave(Listener listener) {
    listen(listener, false);
    launches_.remove(listener);
    const std::scoped_lock lock(mutex_);
    replays_.remove(listener);
    accumulators_.erase(listener);
  }

  bool has_listeners() {
    const std::scoped_lock lock(mutex_);
    return !accumulators_.empty();
  }

  void listen(Listener listener, bool on) {
    on ? listening_.fetch_or(listener) : listening_.fetch_and(static_cast<Audience>(~listener));
  }

  [[nodiscard]] bool is_heard() const { return listening_ != 0; }

  void track_busy_time(Listener listener) {
    const std::scoped_lock lock(mutex_);
    GpuAccumulator& sums = accumulators_.at(listener);
    if (sums.work.empty()) sums.tracks_busy_time = true;
  }

  void trace(Listener listener) {
    const std::scoped_lock lock(mutex_);
    accumulators_.at(listener).is_tracing = true;
  }

  void launched(CorrelationId id, core::PathId path, bool has_many_records,
                std::vector<core::LongHostVisit> long_visits = {},
                core::LabelId label = core::no_label) {
    constexpr std::size_t most_extras = 1U << 16U;  // the records of some launches never come
    if (!long_visits.empty()) {
      const std::scoped_lock lock(extras_mutex_);
      if (extras_.size() >= most_extras) extras_.erase(extras_.begin());
      extras_[id].long_visits = std::move(long_visits);
    }
    launches_.add(
        id, {path, listening_.load(std::memory_order_relaxed), has_many_records, false, label});
  }

  LaunchTable& launches() { return launches_; }

  void replayed(const Replay& replay, core::PathId path) {
    const std::scoped_lock lock(mutex_);
    if (replay.graph != 0) replays_.launched(replay, {path, listening_});
    has_replays_ = true;
  }

  /// For the launch of a graph that is older than the source, whose nodes are unknown.
  void replayed_older(CorrelationId id, std::uint32_t stream) {
    launches_.mark_older_graph(id);
    const std::scoped_lock lock(mutex_);
    streams_of_older_graphs_.insert(stream);
  }

  /// Waits matter only once a graph with conditional nodes has been launched.
  [[nodiscard]] bool has_replays() const { return has_replays_; }

  void waited(const Wait& wait) {
    const std::scoped_lock lock(mutex_);
    replays_.waited(wait);
  }

  /// The kernels can start work that gets no record. Each of their runs counts in `omission`.
  void hides_work(const std::vector<std::string>& kernels, const char* omission) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& kernel : kernels) hidden_work_[kernel].insert(omission);
  }

  void counted(CorrelationId id, const KernelCounts& counts) {
    const std::scoped_lock lock(extras_mutex_);
    extras_[id].counts = counts;
  }

  void completed(const Record& record) {
    const LaunchExtras extras = take_extras(record);
    const std::optional<Launch> first = launches_.match(record.id);
    const std::optional<Launch> other = launches_.match(record.other_id);
    const std::optional<Launch>& launch = first ? first : other;
    const std::scoped_lock lock(mutex_);
    if (record.id == 0 && !launch && replays_.take(record)) return;
    if (record.id != 0) replays_.saw(record);
    // A copy's other id is the id of the runtime's call, which is the call that has a row.
    if (launch) {
      std::optional<Record> labelled;
      if (launch->label != core::no_label && record.activity.kind == Kind::kernel)
        labelled.emplace(record).activity.label = launch->label;
      charge(labelled ? *labelled : record, {launch->path, launch->audience}, extras,
             other ? record.other_id : record.id);
    }
    for (auto& [listener, sums] : accumulators_) {
      if (!launch) {
        sums.unmatched += 1;
      } else if (launch->is_older_graph && (launch->audience & listener) != 0 &&
                 !streams_of_older_graphs_.contains(record.stream)) {
        // Conditional nodes run on streams of the driver's, but so do parallel branches.
        sums.note_hidden_work(
            "Runs of graph nodes that, if they are in a loop, count only their last iteration, "
            "since the graph was instantiated before Sonde began");
      }
    }
  }

  /// Sonde has kept the GPU idle for that time, and no gap of the program's is in it.
  void paused(std::uint32_t device, std::uint64_t start_ns, std::uint64_t end_ns) {
    const std::scoped_lock lock(mutex_);
    for (auto& [listener, sums] : accumulators_) {
      if (!sums.work.empty())
        sums.gaps.add({start_ns, end_ns, device, Kind::memset, 0, &sums.pauses, {}});
    }
  }

  void dropped(std::uint64_t records) {
    const std::scoped_lock lock(mutex_);
    for (auto& [listener, sums] : accumulators_) sums.dropped += records;
  }

  /// Brings the listener's accumulator up to date, and calls `reader` with it under the lock. Only
  /// a final read settles the gaps, since until then work that is still to come may fill one.
  void read(Listener listener, bool is_final, const std::function<void(GpuAccumulator&)>& reader) {
    const std::uint64_t overdue = is_final ? launches_.overdue(listener) : 0;
    const std::scoped_lock lock(mutex_);
    replays_.settle(is_final);
    GpuAccumulator& sums = accumulators_.at(listener);
    sums.overdue = overdue;
    if (is_final) sums.gaps.settle();
    reader(sums);
  }

 private:
  LaunchExtras take_extras(const Record& record) {
    const std::scoped_lock lock(extras_mutex_);
    for (const CorrelationId id : {record.id, record.other_id}) {
      if (auto found = extras_.extract(id)) return std::move(found.mapped());
    }
    return {};
  }

  /// The caller holds mutex_.
  void charge(const Record& record, const Replays::Place& place, const LaunchExtras& extras = {},
              CorrelationId launch = 0) {
    const auto hidden = hidden_work_.find(record.activity.kernel);
    bool is_traced = false;
    for (auto& [listener, sums] : accumulators_) {
      const bool has_heard = (place.audience & listener) != 0;
      if ((place.unsure & listener) != 0) {
        const char* omission =
            has_heard
                ? "Microseconds of GPU time in conditional nodes that may be of launches in "
                  "several regions, and count in the row above those"
                : "Microseconds of GPU time in conditional nodes that may be of a launch that "
                  "was not measured, and are left out";
        sums.omissions[omission] += static_cast<double>(record.ns()) / 1e3;
      }
      if (!has_heard) continue;
      if (hidden != hidden_work_.end()) {
        for (const char* omission : hidden->second) sums.note_hidden_work(omission);
      }
      sums.add(place.path, record, extras, parent_of_);
      is_traced = is_traced || sums.is_tracing;
    }
    if (is_traced && record.has_times()) tracer_(record, launch);
  }

  const ParentOf parent_of_;
  const Tracer tracer_;
  LaunchTable launches_;                  ///< has a lock of its own
  std::atomic<Audience> listening_{0};    ///< set by recordings, read by the threads that launch
  std::atomic<bool> has_replays_{false};  ///< set and read by any thread of the program

  std::mutex extras_mutex_;  ///< guards extras_ between the threads that launch and that decode
  std::map<CorrelationId, LaunchExtras> extras_;

  std::mutex mutex_;  ///< guards the members below among all threads
  std::map<Listener, GpuAccumulator> accumulators_;
  Replays replays_{parent_of_, [this](auto& record, auto& place) { charge(record, place); }};
  std::set<std::uint32_t> streams_of_older_graphs_;
  std::map<std::string, std::set<const char*>> hidden_work_;  ///< the omissions of each kernel
};

}  // namespace sonde::gpu
