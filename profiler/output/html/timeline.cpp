// The data of the timeline, which tracks.js and counters.js describe.
#include <utility>

#include "output/html/data.hpp"

namespace sonde::output::html {
namespace {

std::string counter_of(const analysis::Timeline::Counter& counter) {
  std::string points = "[";
  std::int64_t last_ns = 0;
  for (const auto& [ns, value] : counter.track.points)
    append(separated(points), "{},{:.4g}", ns - std::exchange(last_ns, ns), value);
  return json_object({{"name", text(counter.track.name)},
                      {"rank", number(counter.rank)},
                      {"points", points + ']'}});
}

}  // namespace

std::string timeline_of(const analysis::Timeline& timeline) {
  std::vector<std::string> slices(timeline.tracks.size());
  std::vector<std::int64_t> before(timeline.tracks.size());
  for (const auto& [begin_ns, ns, track, name] : timeline.slices) {
    slices[track] += fmt::format("{}{},{},{}", slices[track].empty() ? "" : ",",
                                 begin_ns - std::exchange(before[track], begin_ns), ns, name);
  }
  std::vector<std::string> critical(timeline.tracks.size());
  for (const auto& [track, begin_ns, end_ns] : timeline.critical)
    append(critical[track], "{}{},{}", critical[track].empty() ? "" : ",", begin_ns, end_ns);
  std::vector<std::string> tracks;
  tracks.reserve(slices.size());
  for (std::size_t track = 0; track < slices.size(); ++track) {
    tracks.push_back(json_object({{"name", text(timeline.tracks[track])},
                                  {"slices", '[' + slices[track] + ']'},
                                  {"critical", '[' + critical[track] + ']'}}));
  }
  std::string arrows = "[";
  std::int64_t last_ns = 0;
  for (const analysis::Timeline::Arrow& one : timeline.arrows) {
    append(separated(arrows), "{},{},{},{},{}", one.from_ns - std::exchange(last_ns, one.from_ns),
           one.to_ns - one.from_ns, one.from_track, one.to_track,
           one.is_launch ? "null" : number(one.bytes));
  }
  return json_object({{"names", json_list(timeline.names, text)},
                      {"tracks", json_list(tracks)},
                      {"leftOut", number(timeline.left_out)},
                      {"arrows", arrows + ']'},
                      {"oneArrowIn", number(timeline.one_arrow_in)},
                      {"counters", json_list(timeline.counters, counter_of)},
                      {"countersLeftOut", number(timeline.counters_left_out)},
                      {"verdict", json_list(timeline.verdict, text)}});
}

}  // namespace sonde::output::html
