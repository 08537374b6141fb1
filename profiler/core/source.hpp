// The boundary between the core and its sources, which are libraries of their own. Both sides are
// built together; this is no public interface.
#pragma once

#include <map>
#include <optional>

#include "core/demand.hpp"
#include "core/paths.hpp"
#include "model/ranks.hpp"

namespace sonde::core {

struct Node;
class Lane;

struct Message {
  int peer = -1;  ///< a world rank, or negative for a process outside the job
  int tag = -1;   ///< negative for a one-sided transfer
  std::uint64_t bytes = 0;
  std::uint64_t link = 0;  ///< as in model::Event
};

/// A kernel, copy or memset, for the trace.
struct GpuSlice {
  std::uint32_t device;
  std::uint32_t stream;
  std::string_view name;
  std::uint64_t launch;
  std::int64_t begin_ns;  ///< by CLOCK_REALTIME
  std::int64_t end_ns;
};

/// A long visit to a row that launched nothing, in nanoseconds before the launch that followed.
struct Pause {
  PathId path;
  std::uint64_t began_ns;
  std::uint64_t ended_ns;
};

/// A visit that need not nest in others, and that any thread may end.
struct Interval {
  PathId group = root_path;
  PathId path = root_path;  ///< the root if nothing is being measured
  std::int64_t start = 0;   ///< in ticks
};

/// What the core does for a source. A `row` is one that begin() opened on the calling thread.
class Host {
 public:
  explicit constexpr Host(const Demand& asked) : demand_(asked) {}
  [[nodiscard]] bool wants(model::Needs any) const { return (demand_.wanted.get() & any) != 0; }
  [[nodiscard]] std::uint64_t counted_launches() const { return demand_.counted_launches.get(); }

  /// A source says that it is in place, or why it cannot work.
  virtual void announce(model::Needs source, std::string_view problem = "") noexcept = 0;
  /// Adds to how much of something is missing from the figures; see model::Omission. It takes a
  /// lock of the whole process.
  virtual void omit(model::Needs source, std::string_view what, double amount) noexcept = 0;
  /// The full path of another of Sonde's libraries.
  [[nodiscard]] virtual std::string library(std::string_view name) const = 0;
  virtual void warn(std::string_view message) noexcept = 0;

  /// Null if nothing is being measured.
  virtual Node* begin(model::RowKind kind, std::string_view name) noexcept = 0;
  virtual void end(Node* row) noexcept = 0;
  /// Ends the innermost row of a kind, if one is open.
  virtual void end_innermost(model::RowKind kind) noexcept = 0;
  /// Goes on with the visit of a row that had to be ended early, in a like row where this thread is
  /// now. It counts no new visit.
  virtual Node* resume(const Node* ended) noexcept = 0;
  /// Its row is under that of its group, at the top of the tree. End each interval only once.
  virtual Interval begin_interval(model::RowKind kind, std::string_view group,
                                  std::string_view name) noexcept = 0;
  virtual void end_interval(const Interval& interval) noexcept = 0;
  virtual PathId path_of(const Node* row) noexcept = 0;
  virtual PathId parent_of(PathId path) = 0;
  /// Where this thread is. Safe in a signal handler.
  virtual PathId path_now() noexcept = 0;

  virtual void describe(const std::string& key, const std::string& value) noexcept = 0;

  /// Adds the time since the row was opened.
  virtual void tally_time(Node* row, model::Tally tally) noexcept = 0;
  /// For the row of a launch: this thread's pauses since its last one.
  virtual std::vector<Pause> take_pauses(const Node* row) = 0;

  virtual void count(Node* row, model::Use use, std::uint64_t bytes) noexcept = 0;
  /// Counts a message as sent or received, and adds it to the traffic and the trace.
  virtual void count(Node* row, model::Use use, const Message& message) noexcept = 0;

  /// Opens on this worker a row like the `leader` of another thread. Null if it could not.
  virtual Lane* join_team(Node* leader, unsigned thread) noexcept = 0;
  /// Closes that row and all in it, unless that has been done. A worker that idles after a parallel
  /// region learns nothing of its end, so any thread may call this for it.
  virtual void leave_team(Lane* worker, const Node* leader) noexcept = 0;
  /// Closes the leader's own row, and all in it.
  virtual void end_team(Node* leader) noexcept = 0;

  virtual void trace_launch(std::uint64_t launch) noexcept = 0;
  virtual void trace_gpu_work(const GpuSlice& slice) noexcept = 0;
  virtual void set_gpu_memory(std::uint64_t bytes) noexcept = 0;
  /// The CUDA driver is starting, and has loaded the CUDA source as `sonde run` told it to.
  virtual void cuda_starts() noexcept = 0;

  /// Every rank calls these, in MPI_Init and in MPI_Finalize.
  virtual void job_starts(model::Ranks& ranks) noexcept = 0;
  virtual void job_ends() noexcept = 0;

 protected:
  ~Host() = default;

 private:
  const Demand& demand_;
};

}  // namespace sonde::core

extern "C" [[gnu::visibility("default")]] sonde::core::Host* const sonde_detail_host;

namespace sonde::core {

inline Host& host() { return *sonde_detail_host; }

}  // namespace sonde::core
