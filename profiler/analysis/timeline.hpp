// A trace cut down to what a page can draw: the longest slices, and no arrows.
#pragma once

#include "model/trace.hpp"

namespace sonde::analysis {

struct Timeline {
  struct Slice {
    std::int64_t begin_ns;
    std::int64_t ns;
    std::uint32_t track;
    std::uint32_t name;
  };

  std::vector<std::string> names;
  std::vector<std::string> tracks;
  std::vector<Slice> slices;  ///< by track and begin, each before those inside it
  std::uint64_t left_out = 0;
};

/// Its memory is bounded, however many slices it is given.
class TimelineBuilder {
 public:
  static constexpr std::size_t most_slices = 400'000;

  std::uint32_t add_track(std::string name);
  std::uint32_t name_index(const std::string& name);
  void add(const Timeline::Slice& slice);
  Timeline take();

 private:
  void keep_longest();

  Timeline timeline_;
  std::map<std::string, std::uint32_t> names_;
  std::int64_t too_short_ns_ = -1;
};

class TimelineSink final : public model::TraceSink {
 public:
  void begin_rank(const model::TraceHeader& header) override;
  void add(std::size_t track, std::span<const model::Event> events) override;
  void finish(const model::Metadata& /*metadata*/,
              const std::vector<std::string>& /*notes*/) override {}
  Timeline take() { return builder_.take(); }

 private:
  TimelineBuilder builder_;
  std::vector<std::uint32_t> tracks_;  ///< by track of the current rank
  std::vector<std::uint32_t> names_;   ///< by frame of the current rank
  std::vector<std::int64_t> open_;
};

}  // namespace sonde::analysis
