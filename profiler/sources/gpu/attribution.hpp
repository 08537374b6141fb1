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
  std::optional<Listener> join();
  void leave(Listener listener);
  bool has_listeners();
  void listen(Listener listener, bool on);
  [[nodiscard]] bool is_heard() const { return listening_ != 0; }
  void track_busy_time(Listener listener);
  void trace(Listener listener);

  void launched(CorrelationId id, core::PathId path, bool has_many_records,
                std::vector<core::LongHostVisit> long_visits = {});
  LaunchTable& launches() { return launches_; }
  void replayed(const Replay& replay, core::PathId path);
  /// For the launch of a graph that is older than the source, whose nodes are unknown.
  void replayed_older(CorrelationId id, std::uint32_t stream);
  /// Waits matter only once a graph with conditional nodes has been launched.
  [[nodiscard]] bool has_replays() const { return has_replays_; }
  void waited(const Wait& wait);
  /// The kernels can start work that gets no record. Each of their runs counts in `omission`.
  void hides_work(const std::vector<std::string>& kernels, const char* omission);

  void counted(CorrelationId id, const KernelCounts& counts);
  void completed(const Record& record);
  void dropped(std::uint64_t records);

  /// Brings the listener's accumulator up to date, and calls `reader` with it under the lock. Only
  /// a final read settles the gaps, since until then work that is still to come may fill one.
  void read(Listener listener, bool is_final, const std::function<void(GpuAccumulator&)>& reader);

 private:
  LaunchExtras take_extras(const Record& record);
  /// The caller holds mutex_.
  void charge(const Record& record, const Replays::Place& place, const LaunchExtras& extras = {},
              CorrelationId launch = 0);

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
