// A trace cut down to what a page can draw: the longest slices, and no arrows.
#pragma once

#include <tuple>

#include "analysis/kernel_names.hpp"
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

  std::uint32_t add_track(std::string name) {
    timeline_.tracks.push_back(std::move(name));
    return static_cast<std::uint32_t>(timeline_.tracks.size() - 1);
  }

  std::uint32_t name_index(const std::string& name) {
    const auto [known, is_new] = names_.try_emplace(name, names_.size());
    if (is_new) timeline_.names.push_back(name);
    return known->second;
  }

  void add(const Timeline::Slice& slice) {
    if (slice.ns <= too_short_ns_) return void(++timeline_.left_out);
    timeline_.slices.push_back(slice);
    if (timeline_.slices.size() == 2 * most_slices) keep_longest();
  }

  Timeline take() {
    keep_longest();
    // A slice is added when it ends, so of two that are alike the later is the outer.
    std::ranges::reverse(timeline_.slices);
    std::ranges::stable_sort(timeline_.slices, {}, [](const Timeline::Slice& one) {
      return std::tuple(one.track, one.begin_ns, -one.ns);
    });
    return std::move(timeline_);
  }

 private:
  void keep_longest() {
    std::vector<Timeline::Slice>& slices = timeline_.slices;
    if (slices.size() <= most_slices) return;
    std::ranges::nth_element(slices, slices.begin() + most_slices, std::greater{},
                             &Timeline::Slice::ns);
    too_short_ns_ = slices[most_slices].ns;
    timeline_.left_out += slices.size() - most_slices;
    slices.resize(most_slices);
  }

  Timeline timeline_;
  std::map<std::string, std::uint32_t> names_;
  std::int64_t too_short_ns_ = -1;
};

class TimelineSink final : public model::TraceSink {
 public:
  void begin_rank(const model::TraceHeader& header) override {
    tracks_.resize(header.tracks.size());
    names_.clear();
    // The GPU belongs right under the main thread, before a screenful of workers.
    for (const bool is_worker : {false, true}) {
      for (std::size_t index = 0; index < tracks_.size(); ++index) {
        const model::Track& track = header.tracks[index];
        if (is_worker == (index > 0 && !track.is_gpu))
          tracks_[index] =
              builder_.add_track("rank " + std::to_string(header.rank) + ", " + track.name);
      }
    }
    const KernelNames kernels(header.frames);
    for (model::FrameId frame = 0; frame < header.frames.size(); ++frame)
      names_.push_back(builder_.name_index(kernels.fitted(header.frames[frame])));
  }

  void add(std::size_t track, std::span<const model::Event> events) override {
    for (const model::Event& event : events) {
      if (event.kind == model::EventKind::begin) open_.push_back(event.ns);
      if (event.kind != model::EventKind::end) continue;
      builder_.add(
          {open_.back(), event.ns - open_.back(), tracks_.at(track), names_.at(event.frame)});
      open_.pop_back();
    }
  }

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
