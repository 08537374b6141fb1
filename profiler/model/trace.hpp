// A trace, as it streams to a writer: for each rank a header, then its events track by track.
#pragma once

#include <span>

#include "model/profile.hpp"

namespace sonde::model {

/// All but `begin`, `end` and `sample` belong to the innermost slice that is open.
enum class EventKind : std::uint8_t {
  begin,
  end,
  send,
  receive,     ///< in the call that completes it
  launch,      ///< a call puts work on a GPU
  arrival,     ///< that work starts
  post,        ///< a nonblocking receive begins
  complete,    ///< a nonblocking send or collective ends
  collective,  ///< a rank or a thread takes part in one; a team's barrier is one too
  release,     ///< a thread lets others go on: it forks a team, frees a lock, makes or ends a task
  acquire,     ///< a thread goes on, after the latest release of the same `link` in its process
  sample,      ///< of the wall clock
};

/// How an event joins its track to others.
enum class Join : std::uint8_t {
  none,
  // Of a message:
  any_source,   ///< a receive that would have taken any rank's
  synchronous,  ///< a send that cannot end before its receive is posted
  // Of a collective:
  all,         ///< each member needs every other
  from_root,   ///< a broadcast or a scatter
  to_root,     ///< a reduction or a gather
  prefix,      ///< a scan
  neighbours,  ///< each member needs only some others
  barrier,     ///< of the threads of a team
  // Of a release or an acquire:
  fork,
  lock,
  task,
  // Of the calls that order a GPU's streams. `communicator` is the stream, and `link` the event.
  stream,  ///< an acquire: the host waits for the stream
  event,   ///< a release records the event in the stream, and in an acquire the host waits for it
  stream_wait,  ///< an acquire: the stream's later work waits for the event
};

/// On one track, times never fall, and every begin has its end.
struct Event {
  std::int64_t ns = 0;  ///< on the job's clock, which starts with the earliest rank's trace
  EventKind kind = EventKind::begin;
  /// In TraceHeader::frames: the row of a begin or an end, or the user's function of a sample.
  FrameId frame = 0;
  /// A world rank: a message's other end, or a collective's root. Of a scan, the rank's own number
  /// in the communicator.
  std::int32_t peer = 0;
  std::int32_t tag = 0;     ///< of a message; of a sample, 1 if the thread was blocked
  std::uint64_t bytes = 0;  ///< of a sample, the nanoseconds that it stands for
  /// Equal at both ends of an arrow, or 0. For a message, its number among those of the same
  /// communicator, ranks and tag, from 1; for a collective, its number on the communicator, from 1;
  /// for a launch, its correlation id; for a release or an acquire, the team, lock or task.
  std::uint64_t link = 0;
  /// Equal on all members, and 0 for MPI_COMM_WORLD. Of a barrier, the team's `link`.
  std::uint64_t communicator = 0;
  /// Ties a `post` to its `receive`, and a `send` or `collective` to its `complete`. It is unique
  /// in a process, and 0 for a blocking call.
  std::uint64_t request = 0;
  Join join = Join::none;

  bool operator==(const Event&) const = default;
};

/// How a thread fared with the scheduler. All is empty where that is unknown.
struct CpuUse {
  std::vector<std::uint32_t> allowed{};  ///< the processors that it is bound to
  std::int64_t running_ns = 0;
  std::int64_t queued_ns = 0;  ///< ready to run, while its processor ran something else

  static auto fields(auto& self) { return std::tie(self.allowed, self.running_ns, self.queued_ns); }
};

struct Track {
  std::string name;
  bool is_gpu = false;
  CpuUse cpu{};

  static auto fields(auto& self) { return std::tie(self.name, self.is_gpu, self.cpu); }
};

/// A figure of a GPU over time, such as its traffic to DRAM.
struct CounterTrack {
  std::string name;
  std::vector<std::pair<std::int64_t, double>> points{};  ///< times as in events, and values

  static auto fields(auto& self) { return std::tie(self.name, self.points); }
};

struct TraceHeader {
  int rank = 0;
  std::string host;
  Frames frames;  ///< that of a call has its call site as its location, where that is known
  std::vector<Track> tracks;
  std::vector<CounterTrack> counters{};

  static auto fields(auto& self) {
    return std::tie(self.rank, self.host, self.frames, self.tracks, self.counters);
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
