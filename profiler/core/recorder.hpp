// The boundary between the core and its sources, which are libraries of their own. Both sides are
// built together; this is no public interface.
#pragma once

#include "core/active_features.hpp"
#include "core/paths.hpp"
#include "model/ranks.hpp"
#include "model/trace.hpp"

namespace sonde::core {

struct Node;
class ThreadTree;

/// A kernel, copy or memset, for the trace.
struct GpuSlice {
  std::uint32_t device;
  std::uint32_t stream;
  model::Frame frame;
  std::uint64_t launch;
  std::int64_t begin_ns;  ///< by CLOCK_REALTIME
  std::int64_t end_ns;
};

/// A long visit to a row that launched nothing, in nanoseconds before the launch that followed.
struct LongHostVisit {
  PathId path;
  std::uint64_t began_ns;
  std::uint64_t ended_ns;
};

/// For a source of GPU activity, of any vendor. Any thread may call each function.
class GpuRecorder {
 public:
  /// The GPU's driver is starting, and has loaded the source as `sonde run` told it to.
  virtual void driver_starts() noexcept = 0;
  /// The program has begun to use the GPU with this PCI bus id.
  virtual void uses(const std::string& bus_id) noexcept = 0;
  /// How many launches of each kernel in each region are read with hardware counters, or 0
  /// for one of each kernel that matters.
  virtual std::uint64_t counted_launches() noexcept = 0;
  virtual std::uint64_t counter_interval_ns() noexcept = 0;
  /// This thread's long visits between its last launch and `launch`, a row that it has open.
  virtual std::vector<LongHostVisit> take_long_visits(const Node* launch) = 0;
  /// The calling thread must have the row of the launch open.
  virtual void trace_launch(std::uint64_t launch) noexcept = 0;
  virtual void trace_work(const GpuSlice& slice) noexcept = 0;
  /// `ns` is by CLOCK_REALTIME, and rises for each counter.
  virtual void trace_counter(std::uint32_t device, const char* name, std::int64_t ns,
                             double value) noexcept = 0;
  virtual void set_memory_in_use(std::uint64_t bytes) noexcept = 0;

 protected:
  ~GpuRecorder() = default;
};

/// For a source of thread teams, such as OpenMP's. A `leader` is the row that the thread which
/// starts a team has opened for the team.
class TeamRecorder {
 public:
  /// A worker opens a row on the leader's path. Returns the worker's tree, or null if it has none.
  virtual ThreadTree* join(Node* leader, unsigned thread) noexcept = 0;
  /// Closes the worker's row and all in it, if still open. A worker that idles after a parallel
  /// region learns nothing of its end, so any thread may call this for an idle worker.
  virtual void leave(ThreadTree* worker, const Node* leader) noexcept = 0;
  /// The leader's thread closes the leader, and all in it.
  virtual void end(Node* leader) noexcept = 0;

 protected:
  ~TeamRecorder() = default;
};

/// One thread of every rank calls starts() in MPI_Init, and ends() in MPI_Finalize.
class JobRecorder {
 public:
  virtual void starts(model::Ranks& ranks) noexcept = 0;
  virtual void ends() noexcept = 0;

 protected:
  ~JobRecorder() = default;
};

struct Message {
  int peer = -1;  ///< a world rank, or negative for a process outside the job
  int tag = -1;   ///< negative for a one-sided transfer
  std::uint64_t bytes = 0;
  // As in model::Event:
  std::uint64_t link = 0;
  std::uint64_t communicator = 0;
  std::uint64_t request = 0;
  model::Join join = model::Join::none;
};

/// A visit that need not nest in others, and that any thread may end.
struct Interval {
  PathId group = root_path;
  PathId path = root_path;  ///< the root if nothing is being measured
  std::int64_t start = 0;   ///< in ticks
};

/// What the core does for a source. Any thread may call each function. A `row` is one that enter()
/// opened on the calling thread.
class Recorder {
 public:
  explicit constexpr Recorder(const ActiveFeatures& features) : active_(features) {}
  [[nodiscard]] bool wants(model::Features any) const { return (active_.wanted.get() & any) != 0; }

  virtual TeamRecorder& teams() noexcept = 0;
  virtual JobRecorder& job() noexcept = 0;
  virtual GpuRecorder& gpu() noexcept = 0;

  /// A source says that it is in place, or why it cannot work.
  virtual void announce(model::Features source, std::string_view problem = "") noexcept = 0;
  /// Adds to how much of something is missing from the figures; see model::Omissions. It takes a
  /// lock of the whole process.
  virtual void omit(model::Features source, std::string_view what, double amount) noexcept = 0;
  /// The full path of another of Sonde's libraries.
  [[nodiscard]] virtual std::string library(std::string_view name) const = 0;
  virtual void warn(std::string_view message) noexcept = 0;

  /// From now on, each call and each parallel region has a row for each of its call sites.
  virtual void split_rows_by(CallSites& sites) noexcept = 0;

  /// Null if nothing is being measured.
  virtual Node* enter(RowType type, std::string_view name) noexcept = 0;
  virtual void leave(Node* row) noexcept = 0;
  /// Ends the innermost row of a type, if one is open.
  virtual void leave_innermost(RowType type) noexcept = 0;
  /// Goes on with the visit of a row that had to be ended early, in a row of the same type and name
  /// where this thread is now. It counts no new visit.
  virtual Node* resume(const Node* ended) noexcept = 0;
  /// An interval's row is under its group's row, at the top of the tree. End each interval only
  /// once.
  virtual Interval begin_interval(RowType type, std::string_view group,
                                  std::string_view name) noexcept = 0;
  virtual void end_interval(const Interval& interval) noexcept = 0;
  virtual PathId path_of(const Node* row) noexcept = 0;
  virtual PathId parent_of(PathId path) = 0;
  /// Where this thread is. Safe in a signal handler.
  virtual PathId current_path() noexcept = 0;

  virtual void describe(const std::string& key, const std::string& value) noexcept = 0;

  /// Describes a metric of the source. A second call with the same name gives the same number.
  virtual model::MetricId metric(const model::Metric& description) = 0;
  /// Adds to a metric that sums.
  virtual void add(Node* row, model::MetricId metric, double value) noexcept = 0;
  /// Adds the nanoseconds since the row was opened.
  virtual void add_elapsed(Node* row, model::MetricId metric) noexcept = 0;

  /// Counts one of the model::amount_metrics.
  virtual void count(Node* row, model::MetricId amount, std::uint64_t bytes) noexcept = 0;
  /// Counts a message as sent or received, and adds it to the traffic and the trace.
  virtual void count(Node* row, model::MetricId amount, const Message& message) noexcept = 0;
  /// Adds an event to the calling thread's trace, if one is being kept, with the present time.
  virtual void trace(model::Event event) noexcept = 0;

 protected:
  ~Recorder() = default;

 private:
  const ActiveFeatures& active_;
};

extern "C" [[gnu::visibility("default")]] Recorder* const sonde_detail_recorder;

inline Recorder& recorder() { return *sonde_detail_recorder; }

}  // namespace sonde::core
