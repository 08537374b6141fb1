// One recording's part of the event logs, and playing it to a writer.
#pragma once

#include "core/collector.hpp"
#include "core/event_log.hpp"
#include "core/recorder.hpp"

namespace sonde::core {

/// From a start to a stop.
struct Span {
  Ticks begin = 0;
  Ticks end = 0;
  std::vector<std::vector<PathId>> open;  ///< on each tree at the start, the outermost first
};

using ToNanoseconds = std::function<std::int64_t(Ticks)>;

struct Trace {
  /// Replaces its argument by the next events of a track, or by none at its end.
  using Reader = std::function<void(std::vector<Event>&)>;

  static constexpr model::FrameId hidden = std::numeric_limits<model::FrameId>::max();

  model::TraceHeader header;  ///< the threads' tracks come first
  std::vector<EventLog::Copy> logs;
  std::vector<Span> spans;
  /// What the logs of threads name by a path, and those of GPUs by a frame of their own, as a frame
  /// of the header or as `hidden`. Messages and launches go with the slice that they are in.
  std::vector<model::FrameId> path_frames;
  std::vector<model::FrameId> gpu_frames;
  std::vector<TimedSample> samples;           ///< by track, and then by time
  std::vector<model::FrameId> sample_frames;  ///< in the header, by the `stack` of a sample
  std::vector<model::CounterTrack> counters;  ///< with their times in ticks

  /// Cuts slices at the ends of spans. The reader refers to the trace and to `to_ns`.
  [[nodiscard]] Reader reader(std::size_t track, const ToNanoseconds& to_ns) const;
  /// Reads all tracks into a sink. Returns how many events had been lost.
  std::uint64_t play(model::TraceSink& sink, const ToNanoseconds& to_ns) const;
};

/// The GPU's side of a trace. Thread-safe. A stream has one track, and more only where its work
/// overlaps or is told late.
class GpuTracks {
 public:
  void add(const GpuSlice& slice) {
    const auto [begin, end] = ticks_of(slice.begin_ns, slice.end_ns);
    const MarkedLock lock(mutex_);
    Stream stream{slice.device, slice.stream};
    if (streams_.size() >= most_streams && !streams_.contains(stream))
      stream.second = other_streams;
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

  /// A long series is thinned to means of 2, 4, 8 and more values.
  void add(std::uint32_t device, const char* counter, std::int64_t ns, double value) {
    const Ticks at = ticks_of(ns, ns).first;
    const MarkedLock lock(mutex_);
    auto& [points, stride, in_last] = counters_[{device, counter}];
    if (in_last == stride && points.size() == most_points) {
      for (std::size_t kept = 0; kept < most_points / 2; ++kept)
        points[kept] = {points[2 * kept].first,
                        (points[2 * kept].second + points[2 * kept + 1].second) / 2};
      points.resize(most_points / 2);
      in_last = stride *= 2;
    }
    if (in_last == stride) {
      points.emplace_back(at, 0);
      in_last = 0;
    }
    points.back().second += (value - points.back().second) / static_cast<double>(++in_last);
  }

  void copy_into(Trace& trace) {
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
    for (const auto& [name, series] : counters_)
      trace.counters.push_back({fmt::format("GPU {} {}", name.first, name.second), series.points});
    trace.logs.back().lost += lost_;
  }

 private:
  // Each track has a buffer, and a program may make streams without end.
  static constexpr std::size_t most_streams = 256;
  static constexpr std::size_t most_tracks_of_a_stream = 64;
  static constexpr std::size_t most_points = 8192;
  static constexpr std::uint32_t other_streams = std::numeric_limits<std::uint32_t>::max();

  static std::pair<Ticks, Ticks> ticks_of(std::int64_t begin_ns, std::int64_t end_ns) {
    // Records come in bursts, and one reading of the clocks for each keeps neighbours in order.
    thread_local struct {
      Ticks ticks = 0;
      std::int64_t ns = 0;
      double ns_per_tick = 1;
    } reading;
    if (end_ns > reading.ns) {
      reading.ns_per_tick = Clock::ns_per_tick();
      reading.ns =
          std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
      reading.ticks = Clock::now();
    }
    const auto ticks = [&](std::int64_t ns) {
      return reading.ticks +
             static_cast<Ticks>(static_cast<double>(ns - reading.ns) / reading.ns_per_tick);
    };
    return {ticks(begin_ns), ticks(end_ns)};
  }

  struct Track {
    EventLog log;
    Ticks busy_until = 0;
  };
  struct Series {
    std::vector<std::pair<std::int64_t, double>> points;
    std::uint64_t stride = 1;   ///< values in a point
    std::uint64_t in_last = 1;  ///< values in the last point
  };
  using Stream = std::pair<std::uint32_t, std::uint32_t>;  ///< the device first

  std::mutex mutex_;  ///< guards the members below
  std::map<Stream, std::deque<Track>> streams_;
  std::map<std::pair<std::uint32_t, std::string_view>, Series> counters_;
  model::Frames frames_;  ///< which the events of the tracks name
  std::uint64_t lost_ = 0;
};

}  // namespace sonde::core
