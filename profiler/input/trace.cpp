#include "input/saved.hpp"

#include <fmt/core.h>

#include "input/chrome_lines.hpp"
#include "input/perfetto_trace.hpp"

namespace sonde::input {
namespace {

void play_list(Line line, TracePlayer& player) {
  line.up_to(R"("args":)");
  player.turn_to(line.expect(R"("args":{"track":)").number());
  line.expect(R"(,"events":")");
  const auto next = [&] {
    const std::uint64_t value = line.number();
    line.skip(" ");
    return value;
  };
  for (std::int64_t ns = 0; !line.skip("\"");) ns = player.decode(ns, next);
}

/// Returns false at once if the file has no lists of events.
bool play_lists(File& file, TracePlayer& player) {
  bool has_lists = false;
  bool has_ended = false;
  std::uint64_t slices = 0;
  const auto visit = [&](Line line) {
    const std::string_view whole = line.rest;
    line.expect(R"({"ph":")");
    if (line.skip("X")) {
      ++slices;
    } else if (line.skip(R"(M","name":"sonde_events")")) {
      play_list(line, player);
    } else if (line.skip(R"(M","name":"sonde_rank")")) {
      player.begin_rank(Document(whole).top()["args"]);
      has_lists = true;
    }
    return has_lists;
  };
  for_event_lines(file, visit, [&](const Field& ending) {
    if (slices != player.slices()) {
      throw BadFile(fmt::format("it has {} slices, but its lines 'sonde_events' list {}", slices,
                                player.slices()));
    }
    player.finish(ending);
    has_ended = true;
  });
  return has_ended;
}

}  // namespace

bool is_trace(std::string_view start) {
  return start.starts_with(R"({"displayTimeUnit")") || is_sonde_perfetto(start);
}

void play_trace(const std::filesystem::path& path, model::TraceSink& sink) {
  reading(path, [&] {
    File file(path);
    if (file.start().empty()) throw BadFile("it is empty");
    if (!is_trace(file.start())) throw BadFile("this is no trace that Sonde's event-trace wrote");
    TracePlayer player(sink);
    if (is_sonde_perfetto(file.start())) return play_perfetto(file, player);
    if (!play_lists(file, player)) play_slices(path, player);
  });
}

}  // namespace sonde::input
