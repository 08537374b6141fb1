#include "analysis/timeline.hpp"

#include <cmath>

#include "analysis/slices.hpp"

namespace sonde::analysis {

using model::EventKind;

void TimelineSink::begin_rank(const model::TraceHeader& header) {
  rank_ = header.rank;
  std::vector<std::uint32_t>& tracks = tracks_[rank_];
  tracks.resize(header.tracks.size());
  // The GPU belongs right under the main thread, before a screenful of workers.
  for (const bool is_worker : {false, true}) {
    for (std::size_t index = 0; index < tracks.size(); ++index) {
      const model::Track& track = header.tracks[index];
      if (is_worker != (index > 0 && !track.is_gpu)) continue;
      tracks[index] = static_cast<std::uint32_t>(timeline_.tracks.size());
      timeline_.tracks.push_back("rank " + std::to_string(rank_) + ", " + track.name);
    }
  }
  names_.clear();
  const KernelNames kernels(header.frames);
  for (model::FrameId frame = 0; frame < header.frames.size(); ++frame) {
    const auto [known, is_new] =
        name_indices_.try_emplace(slice_title(header.frames[frame], kernels), name_indices_.size());
    if (is_new) timeline_.names.push_back(known->first);
    names_.push_back(known->second);
  }
  for (const model::CounterTrack& counter : header.counters) add_counter(counter);
}

void TimelineSink::add(std::size_t track, std::span<const model::Event> events) {
  const std::uint32_t drawn = tracks_.at(rank_).at(track);
  for (const model::Event& event : events) {
    switch (event.kind) {
      case EventKind::begin:
        open_.push_back(event.ns);
        break;
      case EventKind::end:
        add_slice({open_.back(), event.ns - open_.back(), drawn, names_.at(event.frame)});
        open_.pop_back();
        break;
      case EventKind::send:
      case EventKind::receive:
      case EventKind::launch:
      case EventKind::arrival:
        if (event.link != 0) add_arrow_end(event, drawn);
        break;
      default:
        break;
    }
  }
}

void TimelineSink::mark_critical(int rank, std::size_t track, std::int64_t begin_ns,
                                 std::int64_t end_ns) {
  if (begin_ns < end_ns) marks_.emplace_back(rank, track, begin_ns, end_ns);
}

Timeline TimelineSink::take() {
  keep_longest();
  // A slice is added when it ends, so of two that are alike the later is the outer.
  std::ranges::reverse(timeline_.slices);
  std::ranges::stable_sort(timeline_.slices, {}, [](const Timeline::Slice& one) {
    return std::tuple(one.track, one.begin_ns, -one.ns);
  });
  join_arrow_ends();
  join_marks();
  return std::move(timeline_);
}

void TimelineSink::add_counter(const model::CounterTrack& counter) {
  if (counter.points.empty()) return;
  if (timeline_.counters.size() == most_counters) return void(++timeline_.counters_left_out);
  timeline_.counters.push_back({rank_, counter});
  auto& points = timeline_.counters.back().track.points;
  std::erase_if(points, [](const auto& point) { return !std::isfinite(point.second); });
  std::ranges::sort(points);
}

void TimelineSink::add_slice(const Timeline::Slice& slice) {
  if (slice.ns <= too_short_ns_) return void(++timeline_.left_out);
  timeline_.slices.push_back(slice);
  if (timeline_.slices.size() == 2 * most_slices) keep_longest();
}

void TimelineSink::keep_longest() {
  std::vector<Timeline::Slice>& slices = timeline_.slices;
  if (slices.size() <= most_slices) return;
  std::ranges::nth_element(slices, slices.begin() + most_slices, std::greater{},
                           &Timeline::Slice::ns);
  too_short_ns_ = slices[most_slices].ns;
  timeline_.left_out += slices.size() - most_slices;
  slices.resize(most_slices);
}

/// The ids decide which ends stay, so both ends of an arrow stay or neither does.
void TimelineSink::add_arrow_end(const model::Event& event, std::uint32_t track) {
  std::uint64_t& one_in = timeline_.one_arrow_in;
  const auto is_left_out = [&](const ArrowEnd& end) { return (end.id & (one_in - 1)) != 0; };
  const ArrowEnd end{arrow_id(event, rank_), event.ns, event.bytes, track, event.kind};
  if (is_left_out(end)) return;
  if (arrow_ends_.size() < most_arrow_ends) return arrow_ends_.push_back(end);
  if (one_in >> 63U != 0) return;
  one_in *= 2;
  arrow_ends_.push_back(end);
  std::erase_if(arrow_ends_, is_left_out);
}

/// The launch of a graph has many heads.
void TimelineSink::join_arrow_ends() {
  std::ranges::sort(arrow_ends_, {},
                    [](const ArrowEnd& end) { return std::tuple(end.id, end.kind, end.ns); });
  const ArrowEnd* tail = nullptr;
  for (const ArrowEnd& end : arrow_ends_) {
    if (end.kind == EventKind::send || end.kind == EventKind::launch) {
      tail = &end;
    } else if (tail != nullptr && tail->id == end.id) {
      timeline_.arrows.push_back(
          {tail->ns, end.ns, tail->track, end.track, tail->bytes, end.kind == EventKind::arrival});
    }
  }
  std::ranges::sort(timeline_.arrows, {}, [](const Timeline::Arrow& one) {
    return std::tuple(one.from_ns, one.from_track, one.to_ns, one.to_track);
  });
}

void TimelineSink::join_marks() {
  std::vector<Timeline::Stretch> all;
  for (const auto& [rank, track, begin_ns, end_ns] : marks_) {
    const auto tracks = tracks_.find(rank);
    if (tracks != tracks_.end() && track < tracks->second.size())
      all.push_back({tracks->second[track], begin_ns, end_ns});
  }
  std::ranges::sort(all);
  std::vector<Timeline::Stretch>& joined = timeline_.critical;
  for (const Timeline::Stretch& one : all) {
    if (joined.empty() || joined.back().track != one.track || joined.back().end_ns < one.begin_ns)
      joined.push_back(one);
    joined.back().end_ns = std::max(joined.back().end_ns, one.end_ns);
  }
}

}  // namespace sonde::analysis
