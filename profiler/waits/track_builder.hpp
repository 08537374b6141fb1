// Turning the events of one track into work and steps.
#pragma once

#include <unordered_map>

#include "waits/graph.hpp"

namespace sonde::waits {

/// What the tracks of one rank share.
struct RankContext {
  std::vector<FrameId> frames;  ///< the part's number for each frame of the rank's header
  bool has_gpu = false;
  bool is_in_first_window = true;
  std::int64_t begin_ns = 0;
  std::unordered_map<std::uint64_t, PathId> forks;  ///< the parallel rows of this window, by link
};

/// A step and the work before it enter the graph together, in the window in which the step ends.
class TrackBuilder {
 public:
  TrackBuilder(Paths& paths, Graph& graph, RankContext& rank, std::uint32_t track)
      : paths_(paths), graph_(graph), rank_(rank), track_(track) {}

  /// No other track may add to the graph between two calls for one window.
  void add(std::span<const model::Event> events);
  /// After the last event. A lead goes on until its rank ends, and then waits for the job's end.
  void finish(std::int64_t rank_end_ns, std::int64_t job_end_ns);

 private:
  struct Open {
    PathId path;
    FrameId frame;
    std::int64_t ns;
    std::size_t first_join;
  };

  /// Calls that look for a message and find none, one right after another.
  struct Spin {
    std::uint64_t polls = 0;
    PathId path = model::root_path;
    std::int64_t begin = 0;
    std::int64_t polling_ns = 0;
    std::int64_t tight_ns = 0;   ///< between polls
    std::int64_t paused_ns = 0;  ///< likewise, but too long for the loop alone
  };

  [[nodiscard]] PathId top() const { return open_.empty() ? model::root_path : open_.back().path; }
  [[nodiscard]] const Track& track() const { return graph_.tracks[track_]; }
  [[nodiscard]] bool polls(PathId path) const;
  [[nodiscard]] std::uint64_t key_in_rank(std::uint64_t link, Join join) const;

  void add_on_host(const model::Event& event);
  void add_on_gpu(const model::Event& event);
  void begin(const model::Event& event);
  void end(std::int64_t ns);
  void end_call(const Open& call, std::int64_t ns);
  void fork(const model::Event& event);
  void signal(const model::Event& event);
  void sample(const model::Event& event);

  bool continues_spin(PathId path, std::int64_t ns);
  void end_spin();

  void work(PathId path, std::int64_t ns, std::uint32_t readings = 0);
  /// Books the time since the last event to a path.
  void work_until(std::int64_t ns, PathId path, std::uint32_t readings = 0);
  Step& step(std::int64_t entry, std::int64_t exit, PathId path, bool names_work = true);
  /// Gives the last step the events from `first` on.
  void attach_joins(std::size_t first);
  void attach(const model::Event& event);

  Paths& paths_;
  Graph& graph_;
  RankContext& rank_;
  std::uint32_t track_;

  std::int64_t since_ = -1;  ///< all time before this is booked; negative before the first event
  std::vector<Open> open_;
  std::size_t depth_in_call_ = 0;    ///< what a library does inside a call belongs to the call
  bool may_fork_ = false;            ///< the last event opened a parallel row
  std::vector<model::Event> joins_;  ///< of the open calls and barriers
  std::vector<Work> works_;          ///< since the last step
  std::unordered_map<PathId, std::uint32_t> work_of_path_;  ///< once there are many
  std::map<std::pair<PathId, FrameId>, Sample> samples_;    ///< since the last step
  Spin spin_;
  std::uint32_t probe_ = none;
};

}  // namespace sonde::waits
