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
  model::TraceHeader header;  ///< name n is that of path n; the trees' tracks come first
  std::vector<EventLog::Copy> logs;
  std::vector<Span> spans;
  std::vector<bool> is_shown;  ///< by path; messages and launches go with the slice they are in

  /// Cuts slices at the ends of spans. Returns how many events had been lost.
  std::uint64_t play(model::TraceSink& sink, const std::function<std::int64_t(Ticks)>& to_ns) const;
};

}  // namespace sonde::core
