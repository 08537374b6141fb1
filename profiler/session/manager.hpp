// Joins a configuration, a recording and the writers. sonde.h describes each call.
#pragma once

#include <sonde/sonde.h>

#include "core/process.hpp"
#include "session/destination.hpp"
#include "session/sources.hpp"
#include "support/file_thread.hpp"

namespace sonde::session {

using core::guarded;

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

  void stop(bool at_exit = false) {
    wants_start_ = false;
    if (!std::exchange(is_running_, false)) return;
    guarded([&] { sources_.stop(); });  // the Process must let go of the recording in any case
    core::Process::get().stop(recording_, at_exit);
  }

  /// Between these two a running manager measures nothing, and is otherwise unchanged.
  void pause() {
    if (!is_running_) return;
    guarded([&] { sources_.stop(); });
    core::Process::get().stop(recording_, false);
  }
  void resume() {
    if (!is_running_) return;
    core::Process::get().start(recording_);
    sources_.start();
  }

  void flush() { report(false); }

  /// Stops, and flushes unless there has been no start since the last flush.
  void finish(bool at_exit) {
    stop(at_exit);
    if (is_flush_due_) flush();
  }

  /// Writes the interim profiles that are due, and returns when the next one is.
  Time write_interim(support::FileThread& files);

  /// The last chance for merged reports. Later flushes leave them out, until the next start.
  void before_job_ends() {
    if (!is_flush_due_) return;
    report(true);
    has_ended_with_job_ = true;
  }

  /// For the one of `sonde run`, which has checked the configuration and the outputs already.
  void leave_checks_to_the_run() { is_of_the_run_ = true; }

 private:
  sonde_status answer(sonde_status status, std::string message);

  /// Brings the recording and the collectors up to date.
  void catch_up(core::Moment moment) {
    core::Process::get().update();  // first, so that waiting for the GPU is not charged to the host
    sources_.catch_up(moment);
  }

  model::Profile measured(core::Moment moment);

  [[nodiscard]] bool keeps_interim(std::size_t report) const {
    const config::Report& wanted = configuration_.reports()[report];
    return wanted.settings.interval_ns > 0 && is_flush_due_ &&
           !destinations_[report].directory().empty() &&
           !(wanted.is_merged() && has_ended_with_job_);
  }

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

struct sonde_manager : sonde::session::Manager {};

namespace sonde::session {

/// All managers of the process.
struct Managers {
  std::mutex mutex;  ///< guards `alive`, each manager and the Job, for any thread
  std::list<sonde_manager> alive;
  std::atomic<bool> is_exiting = false;  ///< set by the thread in exit(); any thread reads it
};

inline Managers& managers() {
  static auto* const all = new Managers;  // outlives the host's destructors
  return *all;
}

/// As guarded(), and under the lock of the managers.
void serialised(auto call) noexcept {
  if (core::Locking::is_under_way()) return;
  guarded([&] {
    const core::GuestScope guest;
    const core::Locking locking;
    core::Process::get();
    const std::scoped_lock lock(managers().mutex);
    call();
  });
}

}  // namespace sonde::session
