// Streaming the ranks' traces to the one that writes, a block at a time and a rank at a time.
#pragma once

#include <functional>

#include "job/tree.hpp"
#include "model/trace.hpp"

namespace sonde::job {

/// Plays this rank's trace into a sink, short of finishing it. Returns the events that it lost.
using Player = std::function<std::uint64_t(model::TraceSink&)>;

/// Comes before each part of a trace.
struct Notice {
  enum Kind : std::uint64_t { header, events, done, failed } kind = done;
  std::uint64_t number = 0;  ///< the track of the events; or when done, how many were lost
};

class Sender final : public model::TraceSink {
 public:
  Sender(Ranks& ranks, int writer) : ranks_(ranks), writer_(writer) {}

  void begin_rank(const model::TraceHeader& header) override {
    send({Notice::header}, pack(header));
  }
  void add(std::size_t track, std::span<const model::Event> events) override {
    const auto* bytes = reinterpret_cast<const char*>(events.data());
    send({Notice::events, track}, {bytes, events.size_bytes()});
  }
  void finish(const model::Metadata& /*unused*/,
              const std::vector<std::string>& /*unused*/) override {}

  /// Each part waits to be asked for, or it would pile up in the writer's MPI library.
  void send(Notice notice, std::string_view part) {
    ranks_.receive(writer_);
    ranks_.send(writer_, pack(notice));
    ranks_.send(writer_, part);
  }

 private:
  Ranks& ranks_;
  int writer_;
};

inline void pass_on(Notice notice, const std::string& part, model::TraceSink& sink) {
  if (notice.kind == Notice::failed) throw std::runtime_error(part);
  if (notice.kind == Notice::header) sink.begin_rank(unpack<model::TraceHeader>(part));
  if (notice.kind != Notice::events) return;
  std::vector<model::Event> events(part.size() / sizeof(model::Event));
  std::memcpy(events.data(), part.data(), part.size());
  sink.add(notice.number, events);
}

/// For every rank but the writer. `play` is empty if this rank has no trace.
inline void send_trace(Ranks& ranks, int writer, const Player& play) {
  Sender sender(ranks, writer);
  try {
    sender.send({Notice::done, play ? play(sender) : 0}, "");
  } catch (const std::exception& error) {
    sender.send({Notice::failed}, detail::failure_of(ranks, error));
  }
}

/// Plays all traces into `sink`, and returns the events that they lost. If the sink is null or
/// throws, the other ranks are still heard out, so that none waits for ever.
inline std::uint64_t receive_traces(Ranks& ranks, const Player& play, model::TraceSink* sink) {
  std::uint64_t lost = 0;
  std::exception_ptr failure;
  const auto attempt = [&](const auto& work) {
    try {
      if (sink != nullptr && !failure) work();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  };
  attempt([&] { lost = play(*sink); });
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (bool is_done = rank == ranks.rank(); !is_done;) {
      ranks.send(rank, "");
      const auto notice = unpack<Notice>(ranks.receive(rank));
      try {
        const std::string part = ranks.receive(rank);
        attempt([&] { pass_on(notice, part, *sink); });
      } catch (const std::bad_alloc&) {
        attempt([] { throw std::bad_alloc(); });
      }
      if (notice.kind == Notice::done) lost += notice.number;
      is_done = notice.kind == Notice::done || notice.kind == Notice::failed;
    }
  }
  if (failure) std::rethrow_exception(failure);
  return lost;
}

}  // namespace sonde::job
