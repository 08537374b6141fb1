// One recording's part of the event logs, and playing it to a writer.
#pragma once

#include "core/event_log.hpp"

namespace sonde::core {

/// From a start to a stop.
struct Span {
  Ticks begin = 0;
  Ticks end = 0;
  std::vector<std::vector<PathId>> open;  ///< on each tree at the start, the outermost first
};

struct Trace {
  static constexpr model::FrameId hidden = std::numeric_limits<model::FrameId>::max();

  model::TraceHeader header;  ///< the threads' tracks come first
  std::vector<EventLog::Copy> logs;
  std::vector<Span> spans;
  /// What the logs of threads name by a path, and those of GPUs by a frame of their own, as a frame
  /// of the header or as `hidden`. Messages and launches go with the slice that they are in.
  std::vector<model::FrameId> path_frames;
  std::vector<model::FrameId> gpu_frames;

  /// Cuts slices at the ends of spans. Returns how many events had been lost.
  std::uint64_t play(model::TraceSink& sink, const std::function<std::int64_t(Ticks)>& to_ns) const;
};

}  // namespace sonde::core
