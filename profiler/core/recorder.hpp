// The boundary between the core and its sources, which are libraries of their own. Both sides are
// built together; this is no public interface.
#pragma once

#include "core/active_features.hpp"
#include "core/gpu_recorder.hpp"
#include "core/job_recorder.hpp"
#include "core/team_recorder.hpp"

namespace sonde::core {

struct Message {
  int peer = -1;  ///< a world rank, or negative for a process outside the job
  int tag = -1;   ///< negative for a one-sided transfer
  std::uint64_t bytes = 0;
  std::uint64_t link = 0;  ///< as in model::Event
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

 protected:
  ~Recorder() = default;

 private:
  const ActiveFeatures& active_;
};

}  // namespace sonde::core

extern "C" [[gnu::visibility("default")]] sonde::core::Recorder* const sonde_detail_recorder;

namespace sonde::core {

inline Recorder& recorder() { return *sonde_detail_recorder; }

}  // namespace sonde::core
