// Gives the trace writer events whose clocks disagree, as those of several nodes or of a GPU can,
// and prints the trace. Each slice is named after its case.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "output/traces.hpp"

namespace {

using sonde::model::Event;
using sonde::model::EventKind;

/// A slice with one end of an arrow. A receive is noted at its slice's end, all else at the begin.
struct Call {
  std::string name;
  std::int64_t begin_us;
  std::int64_t end_us;
  EventKind kind;
  std::uint64_t link;
};

void play(sonde::model::TraceSink& sink, int rank, const std::vector<std::vector<Call>>& tracks) {
  sonde::model::TraceHeader header{rank, "node", {}, {{"main thread", false}, {"GPU", true}}};
  for (const auto& track : tracks) {
    for (const Call& call : track) header.frames.intern({.name = call.name});
  }
  sink.begin_rank(header);
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    for (const Call& call : tracks[track]) {
      const std::int64_t noted = call.kind == EventKind::receive ? call.end_us : call.begin_us;
      const sonde::model::FrameId name = header.frames.intern({.name = call.name});
      sink.add(track, std::array{Event{1000 * call.begin_us, EventKind::begin, name},
                                 Event{1000 * noted, call.kind, 0, 1 - rank, 0, 8, call.link},
                                 Event{1000 * call.end_us, EventKind::end, name}});
    }
  }
}

}  // namespace

/// The argument is a number of further messages to rank 0, all of which are right.
int main(int argc, char** argv) {
  using enum EventKind;
  std::vector<Call> first{{"late sender", 10, 50, receive, 1},
                          {"early to the lower rank", 60, 70, receive, 2},
                          {"early to the higher rank", 120, 125, send, 1},
                          {"at once", 130, 135, send, 2},
                          {"launch early", 200, 205, launch, 7},
                          {"launch graph", 206, 210, launch, 8},
                          {"launch in time", 300, 305, launch, 9},
                          {"wrong pair", 400, 410, receive, 3},
                          {"never sent", 420, 430, receive, 1'000'000'000}};
  std::vector<Call> second{{"late sender", 40, 45, send, 1},
                           {"early to the lower rank", 80, 85, send, 2},
                           {"early to the higher rank", 100, 110, receive, 1},
                           {"at once", 111, 130, receive, 2},
                           {"wrong pair", 5000, 5010, send, 3}};
  const std::uint64_t more = argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 0;
  for (std::uint64_t link = 4; link < 4 + more; ++link) {
    const auto at = static_cast<std::int64_t>(6000 + 10 * link);
    first.push_back({"more", at, at + 5, receive, link});
    second.push_back({"more", at + 1, at + 2, send, link});
  }
  const auto sink = sonde::output::chrome_trace(
      [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }, false);
  play(*sink, 0,
       {first,
        {{"early", 190, 220, arrival, 7},
         {"node 1", 221, 225, arrival, 8},
         {"node 2", 225, 230, arrival, 8},
         {"in time", 310, 320, arrival, 9}}});
  play(*sink, 1, {second});
  sink->finish({}, {});
}
