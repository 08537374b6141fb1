#include "analysis/timeline.hpp"

#include <tuple>

namespace sonde::analysis {

using Slice = Timeline::Slice;

std::uint32_t TimelineBuilder::add_track(std::string name) {
  timeline_.tracks.push_back(std::move(name));
  return static_cast<std::uint32_t>(timeline_.tracks.size() - 1);
}

std::uint32_t TimelineBuilder::name_index(const std::string& name) {
  const auto [known, is_new] = names_.try_emplace(name, names_.size());
  if (is_new) timeline_.names.push_back(name);
  return known->second;
}

void TimelineBuilder::add(const Slice& slice) {
  if (slice.ns <= too_short_ns_) return void(++timeline_.left_out);
  timeline_.slices.push_back(slice);
  if (timeline_.slices.size() == 2 * most_slices) keep_longest();
}

void TimelineBuilder::keep_longest() {
  std::vector<Slice>& slices = timeline_.slices;
  if (slices.size() <= most_slices) return;
  std::ranges::nth_element(slices, slices.begin() + most_slices, std::greater{}, &Slice::ns);
  too_short_ns_ = slices[most_slices].ns;
  timeline_.left_out += slices.size() - most_slices;
  slices.resize(most_slices);
}

Timeline TimelineBuilder::take() {
  keep_longest();
  // A slice is added when it ends, so of two that are alike the later is the outer.
  std::ranges::reverse(timeline_.slices);
  std::ranges::stable_sort(timeline_.slices, {}, [](const Slice& one) {
    return std::tuple(one.track, one.begin_ns, -one.ns);
  });
  return std::move(timeline_);
}

void TimelineSink::begin_rank(const model::TraceHeader& header) {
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
  for (model::FrameId frame = 0; frame < header.frames.size(); ++frame)
    names_.push_back(builder_.name_index(std::string(header.frames[frame].title())));
}

void TimelineSink::add(std::size_t track, std::span<const model::Event> events) {
  for (const model::Event& event : events) {
    if (event.kind == model::EventKind::begin) open_.push_back(event.ns);
    if (event.kind != model::EventKind::end) continue;
    builder_.add(
        {open_.back(), event.ns - open_.back(), tracks_.at(track), names_.at(event.frame)});
    open_.pop_back();
  }
}

}  // namespace sonde::analysis
