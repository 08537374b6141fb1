// One part's share of the graph of a job, for one window of time.
//
// A track is a thread or a stream. It alternates between work and *steps*, in which it may wait for
// others: a call, a barrier, a stream's idle time. An edge says that a step cannot end before
// another has begun. Each edge goes forward in time, so the graph has no cycle whatever the events
// were, and no part can wait for another without end.
#pragma once

#include <span>

#include "model/trace.hpp"
#include "waits/paths.hpp"

namespace sonde::waits {

using model::Join;
using model::WaitState;

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// All the time under one label between two steps.
struct Work {
  std::int64_t ns = 0;
  Label label{};
  std::uint32_t readings = 0;  ///< what measuring took of that time, in readings of the clock
};

struct Sample {
  std::uint32_t work = 0;
  FrameId line = 0;
  double ns = 0;
  double blocked_ns = 0;
};

/// A step of any part.
struct Address {
  std::uint32_t part = 0;
  std::uint32_t step = none;
};

struct Step {
  enum Flag : std::uint8_t {
    serves = 1U << 0U,      ///< it takes a message from any rank, or probes for one
    ends_phase = 1U << 1U,  ///< of a team: it is a fork or a barrier
    forks = 1U << 2U,
    is_collective = 1U << 3U,
    is_small = 1U << 4U,  ///< a blocking collective of few bytes
    awaits_gpu = 1U << 5U,
    is_removed = 1U << 6U,   ///< by `sonde whatif`
    has_message = 1U << 7U,  ///< it sends or receives one, or completes a request
  };

  std::int64_t entry = 0;
  std::int64_t exit = 0;
  PathId path = model::root_path;
  std::uint32_t track = none;  ///< none for a hub, which stands for the latest of several steps
  std::uint32_t work_end = 0;  ///< the work that leads to it ends here, and is never empty
  std::uint8_t flags = 0;

  // What link() finds:
  WaitState state = WaitState::none;
  std::int64_t ready = 0;      ///< when its waiting ended; its entry if it did not wait
  std::int64_t since = 0;      ///< when it had last been in step with what it waited for
  std::uint32_t cause = none;  ///< the input that ended the waiting
  std::uint32_t inputs = 0;

  [[nodiscard]] bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  [[nodiscard]] std::int64_t waiting() const { return ready - entry; }
  [[nodiscard]] std::int64_t own_ns() const { return exit - ready; }
  [[nodiscard]] Label label() const { return {path, Label::step}; }
};

struct Track {
  int rank = 0;
  std::uint32_t number = 0;     ///< within its rank
  std::uint32_t lead = 0;       ///< the track that makes its rank's MPI calls, or starts its teams
  std::uint32_t gpu = none;     ///< of a stream: the first track of its device
  std::uint32_t stream = none;  ///< its number, as in a StreamMark
  std::uint32_t first = 0;      ///< of its steps
  std::uint32_t last = 0;       ///< one past them

  [[nodiscard]] bool is_gpu() const { return gpu != none; }
  /// The same in all parts.
  [[nodiscard]] std::uint32_t key() const {
    return static_cast<std::uint32_t>(mixed(rank, number));
  }
};

// What the events say of a step. A key is a hash of all that must be equal at both ends.

struct MessageEnd {
  std::uint64_t key = 0;
  std::uint64_t request = 0;  ///< a key too, or 0
  std::uint64_t bytes = 0;
  std::uint32_t step = 0;
  std::uint32_t probe = none;  ///< the step that waited for it before it was received
  int peer = 0;
  Join join = Join::none;
};

struct Meeting {
  std::uint64_t group = 0;  ///< a communicator; for threads, a key of one barrier
  std::uint64_t number = 0;
  std::uint64_t request = 0;
  std::uint32_t step = 0;
  int peer = 0;
  Join join = Join::none;  ///< none for the end of the job
};

struct Mark {
  std::uint64_t key = 0;
  std::uint32_t step = 0;
  Join join = Join::none;  ///< none for a launch
};

/// A call that records an event, or makes the host or a stream wait.
struct StreamMark {
  std::uint64_t event = 0;
  std::uint64_t stream = 0;
  std::uint32_t step = 0;
  Join join = Join::none;
  bool records = false;
};

/// A kernel, copy or memset.
struct Launch {
  std::uint32_t call = 0;    ///< the step of the host that launched it
  std::uint32_t start = 0;   ///< the step of its stream that it follows
  std::uint32_t end = none;  ///< the next one, whose work it is; none if that is in a later window
};

/// An edge, as the part of its target knows it.
struct Input {
  Address source{};
  std::int64_t ns = 0;     ///< the entry of the source
  std::uint32_t peer = 0;  ///< the key of its track
  std::uint32_t step = 0;
  WaitState state = WaitState::none;
};

/// An edge, as the part of its source knows it.
struct Output {
  Address target{};
  std::uint32_t peer = 0;
  std::uint32_t step = 0;
  WaitState state = WaitState::none;
  bool is_cause = false;
};

struct Graph {
  std::vector<Track> tracks;
  std::vector<Step> steps;  ///< track by track, and then the hubs
  std::vector<Work> works;
  std::vector<Sample> samples;  ///< in the order of their work

  std::vector<MessageEnd> sends, receives;
  std::vector<Meeting> collectives, barriers;
  std::vector<Mark> requests;  ///< where a receive is posted, or a send or a collective completed
  std::vector<Mark> releases, acquires;
  std::vector<StreamMark> stream_marks;

  // What link() finds:
  std::vector<Input> inputs;
  std::vector<Output> outputs;             ///< by step
  std::vector<std::uint32_t> output_ends;  ///< by step
  /// The roots of reductions, and when the first other rank came.
  std::vector<std::pair<std::uint32_t, std::int64_t>> first_comers;
  std::vector<Launch> launches;  ///< in the order of their calls' steps
  std::uint64_t out_of_order = 0;

  /// Where the hubs begin.
  [[nodiscard]] std::uint32_t track_steps() const {
    return tracks.empty() ? 0 : tracks.back().last;
  }
  [[nodiscard]] std::uint32_t work_begin(std::uint32_t step) const {
    return step == 0 ? 0 : steps[step - 1].work_end;
  }
  [[nodiscard]] std::int64_t work_ns(std::uint32_t step) const {
    std::int64_t ns = 0;
    for (std::uint32_t at = work_begin(step); at < steps[step].work_end; ++at) ns += works[at].ns;
    return ns;
  }
  /// Of a track that has steps.
  [[nodiscard]] std::int64_t begin_ns(const Track& track) const {
    return steps[track.first].entry - work_ns(track.first);
  }
  [[nodiscard]] bool leads(const Track& track) const { return &tracks[track.lead] == &track; }
  [[nodiscard]] std::span<const Output> outputs_of(std::uint32_t step) const {
    const std::uint32_t first = step == 0 ? 0 : output_ends[step - 1];
    return std::span(outputs).subspan(first, output_ends[step] - first);
  }
  /// Whether a small collective is followed at once by another, which could carry its values too.
  [[nodiscard]] bool is_needless(std::uint32_t step) const {
    constexpr std::int64_t at_once_ns = 5'000;
    return steps[step].has(Step::is_small) && step + 1 < tracks[steps[step].track].last &&
           steps[step + 1].has(Step::is_small) &&
           steps[step + 1].entry - steps[step].exit < at_once_ns;
  }
};

}  // namespace sonde::waits
