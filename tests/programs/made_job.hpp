// The trace of a job that never ran: each call moves the clocks of its ranks as MPI would.
#pragma once

#include <thread>

#include "model/events.hpp"
#include "threaded_ranks.hpp"
#include "waits/analyse.hpp"

class MadeJob {
 public:
  using Event = sonde::model::Event;
  using Kind = sonde::model::EventKind;
  using FrameKind = sonde::model::FrameKind;
  using Join = sonde::model::Join;

  /// What a message or a collective takes once all have come.
  static constexpr std::int64_t transfer_ns = 1000;

  struct Track {
    std::vector<Event> events;
    std::int64_t now = 0;
  };

  /// Each rank has the same tracks. Functions that name only a rank use its first.
  explicit MadeJob(int ranks, const std::vector<sonde::model::Track>& tracks = {{"main thread"}})
      : names_(tracks), tracks_(ranks, std::vector<Track>(tracks.size())) {}

  [[nodiscard]] int size() const { return static_cast<int>(tracks_.size()); }
  Track& track(int rank, std::size_t number = 0) { return tracks_[rank][number]; }
  sonde::model::FrameId frame(const sonde::model::Frame& made) { return frames_.intern(made); }

  /// A row from now until `end_ns`, with these events at its beginning.
  void row(Track& on, const sonde::model::Frame& of, std::int64_t end_ns,
           std::initializer_list<Event> inside = {}) {
    on.events.push_back({on.now, Kind::begin, frame(of)});
    for (Event event : inside) {
      event.ns = on.now;
      on.events.push_back(event);
    }
    on.events.push_back({on.now = end_ns, Kind::end, frame(of)});
  }

  void call(int rank, std::string_view name, std::int64_t end_ns,
            std::initializer_list<Event> inside = {}) {
    row(track(rank), sonde::model::frame_named(name), end_ns, inside);
  }
  void work(int rank, std::string_view region, std::int64_t ns) {
    call(rank, region, track(rank).now + ns);
  }

  /// A small message, whose send returns at once.
  void send(int from, int to, std::uint64_t communicator = 0) {
    auto& sent = sent_[{from, to, communicator}];
    sent.times.push_back(track(from).now);
    call(from, "MPI_Send", track(from).now + 1,
         {{0, Kind::send, 0, to, 0, 8, sent.times.size(), communicator}});
  }

  /// After its send. With `poll_ns`, the rank tests for it that often.
  void receive(int to, int from, std::uint64_t communicator = 0, Join join = Join::none,
               std::int64_t poll_ns = 0) {
    auto& sent = sent_[{from, to, communicator}];
    const std::int64_t end_ns = std::max(sent.times.at(sent.received), track(to).now) + transfer_ns;
    while (poll_ns > 0 && track(to).now + 2 * poll_ns < end_ns) {
      call(to, "MPI_Test", track(to).now + poll_ns / 2);
      track(to).now += poll_ns / 2;
    }
    call(to, poll_ns > 0 ? "MPI_Test" : "MPI_Recv", end_ns,
         {{0, Kind::receive, 0, from, 0, 8, ++sent.received, communicator, 0, join}});
  }

  /// A large message, whose send waits for its receive.
  void hand_over(int from, int to) {
    auto& sent = sent_[{from, to, 0}];
    sent.times.push_back(track(from).now);
    const std::int64_t end_ns = std::max(track(from).now, track(to).now) + transfer_ns;
    call(from, "MPI_Send", end_ns, {{0, Kind::send, 0, to, 0, 1 << 20, sent.times.size()}});
    call(to, "MPI_Recv", end_ns, {{0, Kind::receive, 0, from, 0, 1 << 20, ++sent.received}});
  }

  void collective(std::string_view name = "MPI_Allreduce", Join join = Join::all, int root = 0) {
    const std::int64_t roots = track(root).now;
    std::int64_t latest = 0;
    for (int rank = 0; rank < size(); ++rank) latest = std::max(latest, track(rank).now);
    ++collectives_;
    std::int64_t lower = 0;
    for (int rank = 0; rank < size(); ++rank) {
      lower = std::max(lower, track(rank).now);
      const std::int64_t ready = join == Join::from_root                 ? roots
                                 : join == Join::prefix                  ? lower
                                 : join == Join::to_root && rank != root ? 0
                                                                         : latest;
      call(rank, name, std::max(ready, track(rank).now) + transfer_ns,
           {{0, Kind::collective, 0, join == Join::prefix ? rank : root, 0, 8, collectives_, 0, 0,
             join}});
    }
  }

  /// Of the ranks from `first` up to `last`.
  [[nodiscard]] sonde::model::StoredEvents events(int first, int last) const {
    sonde::model::StoredEvents stored;
    for (int rank = first; rank < last; ++rank) {
      stored.begin_rank({rank, "node", frames_, names_});
      for (std::size_t track = 0; track < names_.size(); ++track)
        stored.add(track, tracks_[rank][track].events);
    }
    return stored;
  }
  [[nodiscard]] sonde::model::StoredEvents events() const { return events(0, size()); }

  /// Calls `run(ranks, events)` on a thread for each rank.
  void in_parallel(auto run) const {
    Mailboxes boxes(size());
    std::vector<std::jthread> threads;
    threads.reserve(size());
    for (int rank = 0; rank < size(); ++rank) {
      threads.emplace_back([&, rank] {
        ThreadedRanks ranks(boxes, rank);
        sonde::model::StoredEvents own = events(rank, rank + 1);
        run(ranks, own);
      });
    }
  }

 private:
  struct Sent {
    std::vector<std::int64_t> times;
    std::uint64_t received = 0;
  };

  sonde::model::Frames frames_;
  std::vector<sonde::model::Track> names_;
  std::vector<std::vector<Track>> tracks_;
  std::map<std::tuple<int, int, std::uint64_t>, Sent> sent_;
  std::uint64_t collectives_ = 0;
};
