// A trace cut down to what a page can draw: the longest slices, a fair share of the arrows, and the
// first counter tracks.
#pragma once

#include <map>

#include "model/trace.hpp"

namespace sonde::analysis {

struct Timeline {
  struct Slice {
    std::int64_t begin_ns;
    std::int64_t ns;
    std::uint32_t track;
    std::uint32_t name;
  };

  struct Arrow {
    std::int64_t from_ns;
    std::int64_t to_ns;
    std::uint32_t from_track;
    std::uint32_t to_track;
    std::uint64_t bytes;
    bool is_launch;  ///< or else a message
  };

  struct Stretch {
    std::uint32_t track;
    std::int64_t begin_ns;
    std::int64_t end_ns;

    auto operator<=>(const Stretch&) const = default;
  };

  struct Counter {
    int rank;
    model::CounterTrack track;  ///< with finite values, in the order of time
  };

  std::vector<std::string> names;
  std::vector<std::string> tracks;
  std::vector<Slice> slices;  ///< by track and begin, each before those inside it
  std::uint64_t left_out = 0;
  std::vector<Arrow> arrows;         ///< by the times of their tails
  std::uint64_t one_arrow_in = 1;    ///< so many of the trace, on average, for each that is here
  std::vector<Stretch> critical;     ///< by track and begin; those of a track do not touch
  std::vector<std::string> verdict;  ///< sentences for the top of the page
  std::vector<Counter> counters;
  std::uint64_t counters_left_out = 0;
};

/// Its memory is bounded, however many events it is given.
class TimelineSink final : public model::TraceSink {
 public:
  static constexpr std::size_t most_slices = 400'000;
  static constexpr std::size_t most_arrow_ends = 200'000;
  static constexpr std::size_t most_counters = 32;

  void begin_rank(const model::TraceHeader& header) override;
  void add(std::size_t track, std::span<const model::Event> events) override;
  void finish(const model::Metadata& /*metadata*/,
              const std::vector<std::string>& /*notes*/) override {}

  /// Marks a stretch of the critical path, before or after its events and in any order. `track` is
  /// in the rank's TraceHeader; a rank or a track that never comes is passed over.
  void mark_critical(int rank, std::size_t track, std::int64_t begin_ns, std::int64_t end_ns);

  Timeline take();

 private:
  struct ArrowEnd {
    std::uint64_t id;
    std::int64_t ns;
    std::uint64_t bytes;
    std::uint32_t track;
    model::EventKind kind;
  };

  void add_counter(const model::CounterTrack& counter);
  void add_slice(const Timeline::Slice& slice);
  void keep_longest();
  void add_arrow_end(const model::Event& event, std::uint32_t track);
  void join_arrow_ends();
  void join_marks();

  Timeline timeline_;
  std::map<std::string, std::uint32_t> name_indices_;
  std::map<int, std::vector<std::uint32_t>> tracks_;  ///< by rank, and by its own track
  int rank_ = 0;
  std::vector<std::uint32_t> names_;  ///< by frame of the current rank
  std::vector<std::int64_t> open_;
  std::int64_t too_short_ns_ = -1;
  std::vector<ArrowEnd> arrow_ends_;
  std::vector<std::tuple<int, std::size_t, std::int64_t, std::int64_t>> marks_;
};

}  // namespace sonde::analysis
