// Joins a configuration, a recording and the writers. sonde.h describes each call.
#pragma once

#include <sonde/sonde.h>

#include "core/recording.hpp"
#include "session/destination.hpp"
#include "session/sources.hpp"
#include "support/file_thread.hpp"

namespace sonde::session {

/// Not thread-safe: the C API serialises the calls. During an MPI job, a report that is merged over
/// ranks is only queued here; Job delivers it.
class Manager {
 public:
  using Time = std::chrono::steady_clock::time_point;

  sonde_status add(std::string_view text);
  sonde_status set_default(const std::string& recipe, const std::string& option,
                           const std::string& value);
  [[nodiscard]] const std::string& message() const { return message_; }
  [[nodiscard]] bool wants_gpu() const {
    return (configuration_.required() & model::feature::gpu) != 0;
  }

  void start();
  void stop(bool at_exit = false);
  void flush() { report(false); }

  /// Stops, and flushes unless there has been no start since the last flush.
  void finish(bool at_exit);

  /// Writes the interim profiles that are due, and returns when the next one is.
  Time write_interim(support::FileThread& files);

  /// The last chance for merged reports. Later flushes leave them out, until the next start.
  void before_job_ends();

  /// For the one of `sonde run`, which has checked the configuration and the outputs already.
  void leave_checks_to_the_run() { is_of_the_run_ = true; }

 private:
  sonde_status answer(sonde_status status, std::string message);
  /// Brings the recording and the collectors up to date.
  void catch_up(core::Moment moment);
  model::Profile measured(core::Moment moment);
  [[nodiscard]] bool keeps_interim(std::size_t report) const;
  /// `profile` is measured for the first report that needs it.
  void write_interim(std::size_t index, std::optional<model::Profile>& profile,
                     support::FileThread& files);
  void report(bool merged_only);

  config::Configuration configuration_;
  std::vector<Destination> destinations_;  ///< one for each report
  std::vector<Time> interim_times_;        ///< when each was last written, or measuring began
  core::Recording recording_;
  Sources sources_;
  std::string message_;
  bool wants_start_ = false;  ///< between start() and stop(), even with no report to measure for
  bool is_running_ = false;
  bool is_flush_due_ = false;
  bool has_ended_with_job_ = false;
  bool has_warned_ = false;
  bool is_of_the_run_ = false;
};

}  // namespace sonde::session
