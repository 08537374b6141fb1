// Charges GPU work to the calls that launched it. Knows nothing of CUPTI, so it is tested on plain
// records. Correlation ids decide, and timestamps only for the records that have none.
#pragma once

#include <array>
#include <atomic>
#include <limits>
#include <set>

#include "core/listeners.hpp"
#include "sources/cuda/cubin.hpp"
#include "sources/cuda/gaps.hpp"
#include "sources/cuda/interval_union.hpp"
#include "sources/cuda/replays.hpp"

namespace sonde::cuda {

/// Thread-safe. Launches and records take different locks, so that a thread that launches does not
/// wait while a buffer of records is worked through.
class Attribution {
 public:
  using Listener = unsigned;
  using ParentOf = Replays::ParentOf;
  /// Gets the timed records that a tracing listener heard, each with the id of its launch or 0.
  using Tracer = void (*)(const Record& record, CorrelationId launch);
  static constexpr unsigned max_listeners = std::numeric_limits<Audience>::digits;

  explicit Attribution(ParentOf parent_of, Tracer tracer = nullptr);

  /// Nothing if there are max_listeners already.
  std::optional<Listener> join();
  void leave(Listener listener);
  bool has_listeners();
  void listen(Listener listener, bool on);
  [[nodiscard]] bool is_heard() const { return listening_ != 0; }
  void track_busy_time(Listener listener);
  void trace(Listener listener);

  void launched(CorrelationId id, core::PathId path, bool has_many_records,
                std::vector<core::LongHostVisit> long_visits = {});
  /// That launch has put work on a GPU. It is counted if it has no record after the next deadline.
  void expect_record(CorrelationId id) { launches_.expect(id); }
  /// Call before waiting for the GPU.
  void set_deadline() { launches_.set_deadline(); }

  void replayed(const Replay& replay, core::PathId path);
  /// Of a graph that is older than the source, whose nodes are unknown.
  void replayed_older(CorrelationId id, std::uint32_t stream);
  /// Waits matter only once this is true.
  [[nodiscard]] bool has_replays() const { return has_replays_; }
  void waited(const Wait& wait);
  void loaded(const Cubin& cubin);

  /// CUPTI gives no times for a kernel that was read with counters; these stand in.
  void counted(CorrelationId id, const model::GpuTotals& counts);
  /// For those who are listening now.
  void add_energy(core::PathId path, double joules);
  void completed(const Record& record);
  void dropped(std::uint64_t records);

  core::GpuFindings findings(Listener listener, core::Moment moment = core::Moment::final);

 private:
  struct Tally {
    std::map<core::PathId, model::GpuWork> work;
    std::optional<std::map<core::PathId, IntervalUnion>> busy;
    model::GpuLosses losses;
    model::Omissions omissions;
    Gaps gaps;
    std::map<core::PathId, double> joules;
    bool is_tracing = false;
  };

  /// What few launches have.
  struct Extra {
    std::vector<core::LongHostVisit> long_visits;
    model::GpuTotals counts;
  };

  Extra take_extra(const Record& record);
  void charge_placed(const Record& record, const Replays::Place& place);
  static void note_hidden_work(Tally& tally, const char* what);
  void charge(Tally& tally, core::PathId path, const Record& record, const Extra& extra) const;

  ParentOf parent_of_;
  Tracer tracer_;
  LaunchTable launches_;
  std::atomic<Audience> listening_{0};
  std::mutex extras_mutex_;
  std::map<CorrelationId, Extra> extras_;
  std::mutex mutex_;
  std::array<std::optional<Tally>, max_listeners> tallies_;
  Replays replays_;
  std::atomic<bool> has_replays_{false};
  std::set<std::uint32_t> streams_of_older_graphs_;
  std::set<std::string> parents_;  ///< as in Cubin
  std::set<std::string> graph_launchers_;
};

}  // namespace sonde::cuda
