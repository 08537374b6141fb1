// play_trace SOURCE FORM plays a saved trace, or with the source `made` one that has every kind of
// event and field, and prints it as `text`, as `json`, as `perfetto`, as a `page` or as a `count`.
#include <fmt/format.h>

#include <cstdio>

#include "input/saved.hpp"
#include "output/html.hpp"
#include "output/traces.hpp"

namespace {

using namespace sonde;
using namespace sonde::model;

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

/// A line for each call and event, with tabs between all of its fields.
class Text final : public TraceSink {
 public:
  explicit Text(bool only_counts) : only_counts_(only_counts) {}

  void begin_rank(const TraceHeader& header) override {
    line("rank", header.rank, header.host);
    for (FrameId id = 0; id < header.frames.size(); ++id) {
      const Frame one = header.frames[id];
      const auto& [module, file, number, offset, function] = one.location;
      line("frame", static_cast<int>(one.kind), one.name, one.source, one.roles,
           static_cast<int>(one.direction), one.detail, module, function, file, number, offset);
    }
    for (const auto& [name, is_gpu, cpu] : header.tracks)
      line("track", name, is_gpu, fmt::format("{}", fmt::join(cpu.allowed, ",")), cpu.running_ns,
           cpu.queued_ns);
  }

  void add(std::size_t track, std::span<const Event> events) override {
    count_ += events.size();
    if (only_counts_) return;
    for (const auto& [ns, kind, frame, peer, tag, bytes, link, group, request, join] : events) {
      line("event", track, ns, static_cast<int>(kind), frame, peer, tag, bytes, link, group,
           request, static_cast<int>(join));
    }
  }

  void finish(const Metadata& metadata, const std::vector<std::string>& notes) override {
    for (const auto& [key, value] : metadata) line("metadata", key, value);
    for (const std::string& note : notes) line("note", note);
    fmt::print("events\t{}\n", count_);
  }

 private:
  void line(const char* what, auto&&... fields) const {
    if (!only_counts_) print((std::string(what) + ... + fmt::format("\t{}", fields)) + '\n');
  }

  bool only_counts_;
  std::uint64_t count_ = 0;
};

/// Two ranks take turns at 1 ms of work. Two of their messages differ only in the communicator.
void play_made(TraceSink& sink) {
  using enum EventKind;
  constexpr std::int64_t us = 1000;
  constexpr std::uint64_t group = ~std::uint64_t{0};
  for (const int rank : {1, 0}) {
    TraceHeader header{rank, "n\"ode", {}, {}};
    header.tracks = {{"main thread", false, {{0, 65}, 7, 8}}, {"idle"}, {"GPU 0 stream 7", true}};
    Frames& frames = header.frames;
    const FrameId all = frames.intern({FrameKind::loop, "st\"eps \\x41 </script>"});
    const FrameId work = frames.intern({.name = "work"});
    const FrameId call = frames.intern({FrameKind::call,
                                        rank == 0 ? "MPI_Send" : "MPI_Recv",
                                        "mpi",
                                        role::wait,
                                        {},
                                        {"app", "src/halo.cpp", 40, 3, "swap"}});
    const FrameId api = frames.intern({FrameKind::gpu_call, "cudaGraphLaunch", "cuda"});
    const FrameId kernel =
        frames.intern({.kind = FrameKind::kernel, .name = "void k<int>(int)", .detail = "label"});
    const FrameId copy = frames.intern({.kind = FrameKind::copy, .direction = Direction::to_host});
    const FrameId function = frames.intern({FrameKind::function, "relax"});
    const EventKind message = rank == 0 ? send : receive;
    const std::int64_t at = 1000 * us + 50 * us * rank;
    std::vector<Event> events{
        {0, begin, all},
        {0, begin, rank == 0 ? work : call},
        {5 * us, sample, function, 0, 1, 4000},
        {6 * us, post, 0, -1, -1, 0, 0, group, 9, Join::any_source},
        {900 * us, end, rank == 0 ? work : call},
        {900 * us, begin, call},
        {at, message, 0, 1 - rank, 3, std::uint64_t{1} << 33U, 1, 0, 9, Join::synchronous},
        {at + 10 * us, message, 0, 1 - rank, 3, 64, 1, group},
        {1070 * us, complete, 0, 0, 0, 0, 0, 0, 9},
        {1070 * us, collective, 0, 1, 0, 8, 2, group, 0, Join::to_root},
        {1100 * us, end, call},
        {1100 * us, begin, api},
        {1101 * us, launch, 0, 0, 0, 0, 77},
        {1110 * us, end, api},
        {1110 * us, release, 0, 0, 0, 0, 5, 0, 0, Join::fork},
        {1110 * us, acquire, 0, 0, 0, 0, 6, 0, 0, Join::task},
        {1110 * us, begin, work},
        {(rank == 0 ? 1110 : 2000) * us, end, work},
        {2000 * us, end, all}};
    sink.begin_rank(header);
    sink.add(0, std::span(events).first(4));
    sink.add(0, std::span(events).subspan(4));
    sink.add(2, std::vector<Event>{{1090 * us, begin, kernel},
                                   {1090 * us, arrival, 0, 0, 0, 0, 77},
                                   {1300 * us, end, kernel},
                                   {1400 * us, begin, copy},
                                   {1400 * us, arrival, 0, 0, 0, 0, 77},
                                   {1500 * us, end, copy}});
  }
  sink.finish({{"k\"ey", "val\\x41ue"}}, {"A note."});
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: play_trace SOURCE FORM");
  const std::string source = argv[1];
  const std::string form = argv[2];
  const auto play = [&](TraceSink& sink) {
    return source == "made" ? play_made(sink) : input::play_trace(source, sink);
  };
  if (form == "json") {
    play(*output::chrome_trace(print, false));
  } else if (form == "perfetto") {
    play(*output::perfetto_trace(print, false));
  } else if (form == "page") {
    analysis::TimelineSink sink;
    sink.mark_critical(1, 0, 1'050'000, 2'000'000);
    sink.mark_critical(0, 0, 400'000, 1'000'000);
    play(sink);
    sink.mark_critical(0, 0, 0, 400'000);
    sink.mark_critical(0, 9, 0, 1);
    sink.mark_critical(9, 0, 0, 1);
    analysis::Timeline timeline = sink.take();
    timeline.verdict = {"Half of the run is <b>waiting</b>.", "Rank 0 is late."};
    print(output::html_page({}, timeline, {}));
  } else {
    Text text(form == "count");
    play(text);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
