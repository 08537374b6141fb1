// The measuring state of the whole process: its paths, lanes, running recordings and metadata.
#pragma once

#include <pthread.h>

#include <memory>
#include <set>

#include "core/recording.hpp"

namespace sonde::core {

/// This thread's lane, or null until Process::claim_lane().
extern constinit thread_local Lane* this_lane __attribute__((tls_model("initial-exec")));

/// Thread-safe. Never destroyed, because regions may end in any destructor of the host.
class Process {
 public:
  static Process& get();

  /// In a forked child, whose locks may be held by threads that are gone, nothing else may be
  /// called.
  static bool is_forked_child();

  /// Regions are followed from now on, so that a recording that starts inside one knows of it.
  static void follow_regions();

  /// Gives this thread a lane. The lane of an ended thread is used again, so memory follows the
  /// number of threads at one time, and threads that run one after another add up in wall time.
  Lane& claim_lane();

  /// Counts a mismatched end, and warns of the first.
  void note_mismatch(const std::string& fault);

  void start(Recording& recording);
  /// With `at_exit`, regions that are open are marked as left so.
  void stop(Recording& recording, bool at_exit);
  /// Brings running recordings up to date.
  void update();

  void set_metadata(const std::string& key, const std::string& value);
  [[nodiscard]] model::Metadata metadata() const;

  [[nodiscard]] const PathTable& paths() const { return paths_; }

 private:
  Process();
  void harvest(bool is_last);
  static void release_lane(void* lane);

  mutable std::mutex mutex_;
  PathTable paths_;
  std::vector<std::unique_ptr<Lane>> lanes_;  ///< the main thread's is first
  std::vector<Lane*> vacant_lanes_;
  pthread_key_t thread_end_{};
  std::set<Recording*> running_;
  Ticks last_harvest_ = 0;
  Mismatches mismatches_;
  bool warned_of_mismatch_ = false;
  model::Metadata metadata_;
};

/// What sources call.
const SourceHost& source_host();

}  // namespace sonde::core
