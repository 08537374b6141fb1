// The traces of some ranks, for a reader that goes through all tracks side by side.
#pragma once

#include <limits>
#include <stdexcept>

#include "model/trace.hpp"

namespace sonde::model {

/// Every function may throw std::runtime_error.
class Events {
 public:
  struct Rank {
    TraceHeader header;
    std::int64_t end_ns = 0;
    /// Later events were lost.
    std::int64_t whole_until_ns = std::numeric_limits<std::int64_t>::max();
  };

  virtual ~Events() = default;
  /// Replaces `events` by the next few of a track of `ranks[rank]`, or by none at its end.
  virtual void next(std::size_t rank, std::size_t track, std::vector<Event>& events) = 0;
  virtual void rewind() = 0;

  std::vector<Rank> ranks;
};

/// A whole trace in memory.
class StoredEvents final : public Events, public TraceSink {
 public:
  /// Beyond that many bytes, add() throws std::length_error.
  explicit StoredEvents(std::uint64_t most_bytes = std::numeric_limits<std::uint64_t>::max())
      : bytes_left_(most_bytes) {}

  void begin_rank(const TraceHeader& header) override {
    ranks.push_back({header});
    tracks_.emplace_back(header.tracks.size());
  }

  void add(std::size_t track, std::span<const Event> events) override {
    if (events.size_bytes() > bytes_left_) throw std::length_error("there are too many events");
    bytes_left_ -= events.size_bytes();
    auto& stored = tracks_.back().at(track).events;
    stored.insert(stored.end(), events.begin(), events.end());
    if (!events.empty()) ranks.back().end_ns = std::max(ranks.back().end_ns, events.back().ns);
  }

  void finish(const Metadata& /*metadata*/, const std::vector<std::string>& given) override {
    notes = given;
  }

  void next(std::size_t rank, std::size_t track, std::vector<Event>& events) override {
    constexpr std::ptrdiff_t batch = 256;
    auto& [stored, read] = tracks_[rank][track];
    const auto first = stored.begin() + read;
    events.assign(first, first + std::min(batch, stored.end() - first));
    read += std::ssize(events);
  }

  void rewind() override {
    for (auto& rank : tracks_) {
      for (Stored& track : rank) track.read = 0;
    }
  }

  std::vector<std::string> notes;

 private:
  struct Stored {
    std::deque<Event> events;
    std::ptrdiff_t read = 0;
  };

  std::uint64_t bytes_left_;
  std::deque<std::vector<Stored>> tracks_;
};

}  // namespace sonde::model
