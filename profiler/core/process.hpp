// The measuring state of the whole process: its paths, trees, running recordings and metadata.
#pragma once

#include <pthread.h>

#include "core/thread_tree.hpp"

namespace sonde::core {

/// This thread's tree, or null until Process::claim_tree().
extern constinit thread_local ThreadTree* this_tree __attribute__((tls_model("initial-exec")));

/// Thread-safe. Never destroyed, because regions may end in any destructor of the host.
class Process {
 public:
  static Process& get() {
    static auto* const process = new Process;
    return *process;
  }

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
  void note_mismatch(const std::string& fault) {
    const MarkedLock lock(mutex_);
    if (caveats_.mismatched_ends++ == 0) caveats_.first_mismatch = fault;
    if (!std::exchange(warned_of_mismatch_, true))
      warn(fault + "; measuring goes on, and further mismatches are only counted");
  }

  /// For the recordings that are running, as is share_out().
  void note_omission(std::string_view source, std::string_view what, double amount) {
    const MarkedLock lock(mutex_);
    caveats_[source].omissions[std::string(what)] += amount;
  }

  /// Gives each path an equal share of what a meter has read.
  void share_out(double amount, model::MetricId metric, const std::vector<PathId>& paths) {
    const std::scoped_lock lock(mutex_);
    for (const PathId path : paths)
      metered_[{path, metric}] += amount / static_cast<double>(paths.size());
  }

  model::MetricId metric(const model::Metric& description) {
    const MarkedLock lock(mutex_);
    return metrics_.add(description);
  }

  /// A figure that was described before keeps its numbers. Null if another has one of its names, or
  /// if there are too many.
  const FigureIds* figure(const model::Figure& description);

  /// The program has given a value to hold, which must be read from now on if a recipe wants it.
  void expect_held_values() {
    if (has_held_values_.get()) return;
    const MarkedLock lock(mutex_);
    has_held_values_.set(true);
    publish_hooks();
  }

  [[nodiscard]] model::Metrics metrics() const {
    const std::scoped_lock lock(mutex_);
    return metrics_;
  }

  /// Also for a recording that is running, after its needs have grown.
  void start(Recording& recording);

  /// With `at_exit`, regions that are open are marked as left open.
  void stop(Recording& recording, bool at_exit) {
    const std::scoped_lock lock(mutex_);
    try {
      take_delta(at_exit);
    } catch (const std::bad_alloc&) {
      recording.is_spoiled = true;
    }
    running_.erase(&recording);
    publish_needs();
  }

  /// Brings running recordings up to date.
  void update() {
    const std::scoped_lock lock(mutex_);
    take_delta(false);
  }

  /// The logs as they are now, with every path shown.
  Trace trace_of(const Recording& recording, bool with_gpu) {
    Trace trace;
    const std::scoped_lock lock(mutex_);
    trace.spans = recording.spans;
    for (const auto& tree : trees_) {
      const std::size_t number = trace.logs.size();
      trace.header.tracks.push_back(
          {number == 0 ? "main thread" : "thread " + std::to_string(number), false,
           cpu_use_of(*tree)});
      trace.logs.push_back(tree->stack.log().copy());
    }
    if (with_gpu) gpu_tracks_.copy_into(trace);
    for (PathId path = 0, count = static_cast<PathId>(paths_.size()); path < count; ++path)
      trace.path_frames.push_back(trace.header.frames.intern(paths_.frame(path)));
    return trace;
  }

  /// `peak` is the most that was in use since the last call.
  void set_in_use(std::size_t memory, std::uint64_t bytes, std::uint64_t peak) {
    const MarkedLock lock(mutex_);
    peak = std::max(peak, bytes);
    active.in_use[memory].set(bytes);
    peaks_[memory] = std::max(peaks_[memory], peak);
    for (const auto& tree : trees_) {
      Node* const top = tree->stack.top();
      if (top == nullptr) continue;
      top->peaks[memory].raise_to(peak);
      tree->nodes.note_changed(*top);
    }
  }

  /// A source says that it is in place, or why it cannot work. A problem is never forgotten. The
  /// name must stay in place.
  void announce(std::string_view source, std::string_view problem) {
    const MarkedLock lock(mutex_);
    if (std::string& known = announcements_[source]; known.empty()) known = problem;
  }

  [[nodiscard]] std::map<std::string_view, std::string> announcements() const {
    const std::scoped_lock lock(mutex_);
    return announcements_;
  }

  void set_metadata(const std::string& key, const std::string& value) {
    const std::scoped_lock lock(mutex_);
    metadata_[key] = value;
  }

  [[nodiscard]] model::Metadata metadata() const {
    const std::scoped_lock lock(mutex_);
    return metadata_;
  }

  [[nodiscard]] const PathTable& paths() const { return paths_; }
  GpuTracks& gpu_tracks() { return gpu_tracks_; }
  Intervals& intervals() { return intervals_; }

 private:
  Process();
  /// Adds to the running recordings what has happened since the last delta. Open regions count up
  /// to now; `is_last` marks them as left open.
  void take_delta(bool is_last);

  /// Calls `add(recording)` for each running recording, and spoils one that memory is short for.
  void add_to_running(auto add) noexcept {
    for (Recording* recording : running_) {
      try {
        add(*recording);
      } catch (const std::bad_alloc&) {
        recording->is_spoiled = true;
      }
    }
  }

  void take_readings();
  void publish_hooks();

  void publish_needs() {
    model::Features needs = 0;
    for (const Recording* recording : running_) needs |= recording->needs;
    active.running.set(needs);
  }

  static void release_tree(void* tree);
  /// It opens a file, so it is only for the moment at which a trace is written.
  static model::CpuUse cpu_use_of(const ThreadTree& tree);

  friend std::vector<OpenLoop> open_loops_of_process();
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
  std::map<std::string, FigureIds> figures_;  ///< by the name of their first metric
  Relaxed<bool> has_held_values_;             ///< any thread reads it without the lock
  model::Caveats caveats_;                    ///< mismatches and omissions since the last delta
  decltype(Recording::metered) metered_;      ///< since the last delta
  bool warned_of_mismatch_ = false;
  model::Metadata metadata_;
  Peaks peaks_{};  ///< since the last delta
  std::map<std::string_view, std::string> announcements_;
};

/// Runs a call from the host: not in a forked child, and without letting anything escape.
void guarded(auto call) noexcept try {
  if (!Process::is_forked_child()) call();
} catch (const std::bad_alloc&) {
  count_loss(Loss::figures);
  warn_of_short_memory();
} catch (const std::exception& error) {
  warn_of("internal error: {}", error.what());
}

// Opening and closing rows on the calling thread, for the public API and for sources.

inline ThreadTree& own_tree() {
  if (this_tree != nullptr) [[likely]]
    return *this_tree;
  return Process::get().claim_tree();
}

/// With `has_named_end`, the region's end will still come, and is no mismatch.
[[gnu::cold]] void note_failed_begin(bool has_named_end) noexcept;

/// Null if memory ran out.
[[gnu::always_inline]] inline Node* begin_row(RowType type, std::string_view name,
                                              bool has_named_end = false) noexcept try {
  return own_tree().stack.enter(type, name);
} catch (const std::exception&) {
  note_failed_begin(has_named_end);
  return nullptr;
}

[[gnu::cold]] void end_out_of_turn(std::string_view name, Ticks now) noexcept;

[[gnu::always_inline]] inline void end_row(Node* row) noexcept {
  const Ticks now = Clock::now();
  ThreadTree* const own = this_tree;
  if (own != nullptr && own->stack.top() == row) [[likely]] {
    own->stack.leave(*row, now);
  } else {
    end_out_of_turn(row->name, now);
  }
}

}  // namespace sonde::core
