// Charges GPU work to the calls that launched it. Knows nothing of CUPTI, so it is tested on plain
// records. Only correlation ids decide: timestamps give durations and nothing else.
#pragma once

#include <array>
#include <atomic>
#include <limits>

#include "core/listeners.hpp"
#include "sources/cuda/gaps.hpp"
#include "sources/cuda/interval_union.hpp"
#include "sources/cuda/launch_table.hpp"

namespace sonde::cuda {

/// One kernel, copy or memset.
struct Record {
  model::GpuActivity activity;  ///< a kernel's name is still mangled
  CorrelationId id = 0;
  CorrelationId other_id = 0;  ///< copies name both the runtime's call and the driver's
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t count = 1;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  std::uint64_t narrow_blocks = 0;  ///< of a kernel that has too few to fill the GPU
};

/// Thread-safe. Launches and records take different locks, so that a thread that launches does not
/// wait while a buffer of records is worked through.
class Attribution {
 public:
  using Listener = unsigned;
  using ParentOf = core::PathId (*)(core::PathId);
  /// Gets the timed records that a tracing listener heard, each with the id of its launch.
  using Tracer = void (*)(const Record& record, CorrelationId launch);
  static constexpr unsigned max_listeners = std::numeric_limits<Audience>::digits;

  explicit Attribution(ParentOf parent_of, Tracer tracer = nullptr)
      : parent_of_(parent_of), tracer_(tracer) {}

  /// Nothing if there are max_listeners already.
  std::optional<Listener> join();
  void leave(Listener listener);
  bool has_listeners();
  void listen(Listener listener, bool on);
  [[nodiscard]] bool is_heard() const { return listening_ != 0; }
  void track_busy_time(Listener listener);
  void trace(Listener listener);

  void launched(CorrelationId id, core::PathId path, bool has_many_records,
                std::vector<core::Pause> pauses = {});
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
    Gaps gaps;
    std::map<core::PathId, double> joules;
    bool is_tracing = false;
  };

  /// What few launches have.
  struct Extra {
    std::vector<core::Pause> pauses;
    model::GpuTotals counts;
  };

  Extra take_extra(const Record& record);
  void charge(Tally& tally, core::PathId path, const Record& record, const Extra& extra) const;

  ParentOf parent_of_;
  Tracer tracer_;
  LaunchTable launches_;
  std::atomic<Audience> listening_{0};
  std::mutex extras_mutex_;
  std::map<CorrelationId, Extra> extras_;
  std::mutex mutex_;
  std::array<std::optional<Tally>, max_listeners> tallies_;
};

}  // namespace sonde::cuda
