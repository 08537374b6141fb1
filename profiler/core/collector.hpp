// A source that gathers figures by itself, and adds them to the profile at a flush.
#pragma once

#include "core/clock.hpp"
#include "core/paths.hpp"

namespace sonde::core {

/// What the reports of one manager ask of its collectors.
struct Request {
  bool traces_gpu = false;
  bool needs_gpu_busy = false;
  bool has_interim_profiles = false;  ///< so figures should not wait long in buffers
  unsigned sample_frequency = 0;      ///< in Hz
  bool with_callers = false;
  bool by_wall_clock = false;  ///< samples cover the time that threads are blocked too
  bool traces_samples = false;
};

/// A sample for a trace.
struct TimedSample {
  Ticks at;
  std::uint64_t ns;  ///< that it stands for
  PathId stack;
  std::uint16_t track;
  bool is_blocked;
};

struct TimedSamples {
  model::CallTree stacks;            ///< of functions
  std::vector<TimedSample> samples;  ///< by track, and then by time
};

enum class Moment : std::uint8_t {
  final,    ///< wait for work that is under way
  interim,  ///< take what has finished, and disturb nothing
};

class ProfileBuilder {
 public:
  /// The number in `profile` of a path that the Recorder has named.
  virtual PathId place_of(PathId recorded) = 0;

  model::Profile profile;

 protected:
  ~ProfileBuilder() = default;
};

/// One manager's view of a source: what happened between its starts and stops. Any thread may make
/// the calls, but only one at a time.
class Collector {
 public:
  virtual ~Collector() = default;

  /// Why nothing can be measured, as far as is known before the program runs; empty if it can.
  [[nodiscard]] virtual std::string problem() const { return ""; }
  /// It is called again if the request grows. Neither call waits for work that is under way.
  virtual void start(const Request& /*request*/) {}
  virtual void stop() {}
  /// Comes before collect(), on a thread that has the program's file descriptors.
  virtual void catch_up(Moment /*moment*/) {}
  virtual void collect(ProfileBuilder& builder, Moment moment) = 0;
  /// Comes after collect(), if the request has `traces_samples`.
  virtual TimedSamples timed_samples() { return {}; }
};

/// The type of a library's `sonde_open_collector`. The caller owns the collector. A thread of the
/// source may hold on to the descriptor. Throws std::runtime_error if nothing can be measured.
using OpenCollector = Collector*(std::string_view source, int kept_stderr);

/// Stands in for a source that cannot work.
class Unavailable final : public Collector {
 public:
  Unavailable(std::string_view source, model::SourceStatus status)
      : source_(source), status_(std::move(status)) {}
  [[nodiscard]] std::string problem() const override { return status_.reason; }
  void collect(ProfileBuilder& builder, Moment /*moment*/) override {
    builder.profile.caveats[source_] = status_;
  }

 private:
  std::string_view source_;
  model::SourceStatus status_;
};

}  // namespace sonde::core
