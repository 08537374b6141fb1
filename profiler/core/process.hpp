// The measuring state of the whole process: its paths, trees, running recordings and metadata.
#pragma once

#include <pthread.h>

#include <memory>
#include <set>

#include "core/gpu_tracks.hpp"
#include "core/intervals.hpp"
#include "core/recording.hpp"
#include "core/thread_tree.hpp"

namespace sonde::core {

/// This thread's tree, or null until Process::claim_tree().
extern constinit thread_local ThreadTree* this_tree __attribute__((tls_model("initial-exec")));

/// Thread-safe. Never destroyed, because regions may end in any destructor of the host.
class Process {
 public:
  static Process& get();

  /// In a forked child, whose locks may be held by threads that are gone, nothing else may be
  /// called.
  static bool is_forked_child() { return is_forked_; }

  /// Regions are followed from now on, so that a recording that starts inside one knows of it,
  /// and so is what `needs` asks of the sources.
  static void follow(model::Features needs);

  /// Gives this thread a tree. The tree of an ended thread is used again, so memory follows the
  /// number of threads at one time, and threads that run one after another add up in wall time.
  /// It is tree `preferred` if no thread holds that tree.
  ThreadTree& claim_tree(std::size_t preferred = 0);

  /// Counts a mismatched end, and warns of the first.
  void note_mismatch(const std::string& fault);

  // For the recordings that are running.
  void note_omission(std::string_view source, std::string_view what, double amount);
  /// Gives each path an equal share of what a meter has read.
  void share_out(double amount, model::MetricId metric, const std::vector<PathId>& paths);

  model::MetricId metric(const model::Metric& description);
  [[nodiscard]] model::Metrics metrics() const;

  /// Also for a recording that is running, after its needs have grown.
  void start(Recording& recording);
  /// With `at_exit`, regions that are open are marked as left open.
  void stop(Recording& recording, bool at_exit);
  /// Brings running recordings up to date.
  void update();

  /// The open loops of all threads.
  std::vector<OpenLoop> open_loops();

  /// The logs as they are now, with every path shown.
  Trace trace_of(const Recording& recording, bool with_gpu);
  void trace_gpu_work(const GpuSlice& slice);

  /// `peak` is the most that was in use since the last call.
  void set_in_use(std::size_t memory, std::uint64_t bytes, std::uint64_t peak);

  /// A source says that it is in place, or why it cannot work. A problem is never forgotten. The
  /// name must stay in place.
  void announce(std::string_view source, std::string_view problem);
  [[nodiscard]] std::map<std::string_view, std::string> announcements() const;

  void set_metadata(const std::string& key, const std::string& value);
  [[nodiscard]] model::Metadata metadata() const;

  [[nodiscard]] const PathTable& paths() const { return paths_; }
  Intervals& intervals() { return intervals_; }

 private:
  Process();
  /// Adds to the running recordings what has happened since the last delta. Open regions count up
  /// to now; `is_last` marks them as left open.
  void take_delta(bool is_last);
  /// Calls `add(recording)` for each running recording, and spoils one that memory is short for.
  void add_to_running(auto add) noexcept;
  void publish_needs();
  static void release_tree(void* tree);
  static void stand_down_in_child();

  static inline bool is_forked_ = false;  ///< set in the child, while it has only one thread

  // Each type says how threads share it.
  PathTable paths_;
  GpuTracks gpu_tracks_;
  Changes changes_;
  Intervals intervals_{paths_, changes_};

  mutable std::mutex mutex_;                        ///< guards the members below
  std::vector<std::unique_ptr<ThreadTree>> trees_;  ///< the main thread's is first
  std::vector<ThreadTree*> vacant_trees_;
  pthread_key_t thread_end_{};
  std::set<Recording*> running_;
  model::Metrics metrics_;
  model::Caveats caveats_;                ///< mismatches and omissions since the last delta
  decltype(Recording::metered) metered_;  ///< since the last delta
  bool warned_of_mismatch_ = false;
  model::Metadata metadata_;
  Peaks peaks_{};  ///< since the last delta
  std::map<std::string_view, std::string> announcements_;
};

}  // namespace sonde::core
