// Adding up the windows of one part.
#pragma once

#include "model/events.hpp"
#include "waits/blame.hpp"

namespace sonde::waits {

/// What the whole run shows of one track, as far as a replay needs it.
struct Habits {
  bool is_of_server = false;
  int team_size = 0;       ///< the threads of its rank that work in teams
  double awake_share = 0;  ///< of its work, by samples
  /// If it shares its processors with too many others: what its work would take on one of its own,
  /// as a share of what it took.
  std::optional<double> uncrowded{};
};

class Tally {
 public:
  Tally(const Paths& paths, bool keeps_stretches)
      : paths_(paths), keeps_stretches_(keeps_stretches) {}

  /// Of a graph that is linked.
  void add(Mail& mail, const Graph& graph);
  /// The figures of the whole job, which every part gets. It fills `habits`.
  model::Waits total(Mail& mail, const Graph& graph, const model::Events& events);

  std::vector<Habits> habits;  ///< by track

 private:
  struct Entry {
    model::ActivityFigures sum;
    bool is_collective = false;
  };

  struct OfTrack {
    std::map<Label, Entry> entries;
    std::map<Label, double> since_fork;
    bool has_forked = false;
    double serving_ns = 0;
    double awake_ns = 0;
    double kernel_ns = 0;  ///< of a GPU, in its first track
    double busy_ns = 0;
  };

  void add_track(const Graph& graph, const Blames& blames, std::uint32_t index);
  void add_samples(const Graph& graph, const Blames& blames);
  void add_gpus(const Graph& graph);
  [[nodiscard]] model::JobFigures figures_of(const Graph& graph, std::uint32_t index) const;
  void find_servers(Mail& mail, const Graph& graph, std::span<const model::JobFigures> figures);
  void add_activities(const Graph& graph);

  const Paths& paths_;
  bool keeps_stretches_;
  std::vector<OfTrack> tracks_;
  std::map<std::pair<Label, FrameId>, model::SampledLine> lines_;
  std::vector<std::pair<std::uint32_t, Entry*>> cache_;  ///< by label: a track, and its entry
  std::int64_t begin_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t path_end_ns_ = 0;
  model::Waits waits_;
};

/// Finds the threads that had to queue for their processors, and sets their `uncrowded`.
std::vector<model::Crowd> find_crowds(Mail& mail, const model::Events& events,
                                      std::span<const double> awake_ns, double run_ns,
                                      std::span<Habits> habits);

}  // namespace sonde::waits
