#include "core/gpu_tracks.hpp"

#include <fmt/core.h>

namespace sonde::core {
namespace {

using model::EventKind;

// Each track has a buffer, and a program may make streams without end.
constexpr std::size_t most_streams = 256;
constexpr std::size_t most_tracks_of_a_stream = 64;
constexpr std::uint32_t other_streams = std::numeric_limits<std::uint32_t>::max();

}  // namespace

void GpuTracks::add(const GpuSlice& slice, Ticks begin, Ticks end) {
  const std::scoped_lock lock(mutex_);
  Stream stream{slice.device, slice.stream};
  if (streams_.size() >= most_streams && !streams_.contains(stream)) stream.second = other_streams;
  std::deque<Track>& tracks = streams_[stream];
  const auto idle =
      std::ranges::find_if(tracks, [&](const Track& t) { return t.busy_until <= begin; });
  if (idle == tracks.end() && tracks.size() == most_tracks_of_a_stream) {
    lost_ += 2;
    return;
  }
  const model::FrameId name = frames_.intern(slice.frame);
  Track& track = idle != tracks.end() ? *idle : tracks.emplace_back();
  track.log.add(begin, EventKind::begin, name);
  if (slice.launch != 0)
    track.log.add({.ns = begin, .kind = EventKind::arrival, .link = slice.launch});
  track.log.add(end, EventKind::end, name);
  track.busy_until = end;
}

void GpuTracks::copy_into(Trace& trace) {
  const std::scoped_lock lock(mutex_);
  for (auto& [stream, tracks] : streams_) {
    const std::string name = stream.second == other_streams
                                 ? fmt::format("GPU {} other streams", stream.first)
                                 : fmt::format("GPU {} stream {}", stream.first, stream.second);
    for (std::size_t index = 0; index < tracks.size(); ++index) {
      trace.header.tracks.push_back(
          {index == 0 ? name : fmt::format("{} ({})", name, index + 1), true});
      trace.logs.push_back(tracks[index].log.copy());
    }
  }
  for (model::FrameId frame = 0; frame < frames_.size(); ++frame)
    trace.gpu_frames.push_back(trace.header.frames.intern(frames_[frame]));
  trace.logs.back().lost += lost_;
}

}  // namespace sonde::core
