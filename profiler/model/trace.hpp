// A trace, as it streams to a writer: for each rank a header, then its events track by track.
#pragma once

#include <span>

#include "model/profile.hpp"

namespace sonde::model {

enum class EventKind : std::uint8_t {
  begin,
  end,
  send,
  receive,
  launch,   ///< a call puts work on a GPU
  arrival,  ///< that work starts
};

/// On one track, times never fall, and every begin has its end.
struct Event {
  std::int64_t ns = 0;  ///< on the job's clock, which starts with the earliest rank's trace
  EventKind kind = EventKind::begin;
  FrameId frame = 0;      ///< of a begin or end, in TraceHeader::frames
  std::int32_t peer = 0;  ///< of a message: the other end's world rank
  std::int32_t tag = 0;
  std::uint64_t bytes = 0;
  /// Equal at both ends of an arrow, or 0. For a message, its number among those of the same ranks
  /// and tag; for a launch, its correlation id.
  std::uint64_t link = 0;

  bool operator==(const Event&) const = default;
};

struct Track {
  std::string name;
  bool is_gpu = false;

  static auto fields(auto& self) { return std::tie(self.name, self.is_gpu); }
};

struct TraceHeader {
  int rank = 0;
  std::string host;
  Frames frames;
  std::vector<Track> tracks;

  static auto fields(auto& self) {
    return std::tie(self.rank, self.host, self.frames, self.tracks);
  }
};

/// Every function may throw std::runtime_error.
class TraceSink {
 public:
  virtual ~TraceSink() = default;
  virtual void begin_rank(const TraceHeader& header) = 0;
  /// The calls for one track follow one another.
  virtual void add(std::size_t track, std::span<const Event> events) = 0;
  virtual void finish(const Metadata& metadata, const std::vector<std::string>& notes) = 0;
};

}  // namespace sonde::model
