// The GPU's side of a trace.
#pragma once

#include "core/gpu_recorder.hpp"
#include "core/trace.hpp"

namespace sonde::core {

/// Thread-safe. A stream has one track, and more only where its work overlaps or is told late.
class GpuTracks {
 public:
  void add(const GpuSlice& slice, Ticks begin, Ticks end);
  void copy_into(Trace& trace);

 private:
  struct Track {
    EventLog log;
    Ticks busy_until = 0;
  };
  using Stream = std::pair<std::uint32_t, std::uint32_t>;  ///< the device first

  std::mutex mutex_;  ///< guards the members below
  std::map<Stream, std::deque<Track>> streams_;
  model::Frames frames_;  ///< which the events of the tracks name
  std::uint64_t lost_ = 0;
};

}  // namespace sonde::core
