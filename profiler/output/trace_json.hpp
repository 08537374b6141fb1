// The parts of a trace that are JSON in every format that Sonde reads back. input/trace_player.hpp
// reads them.
#pragma once

#include "analysis/stored_trace.hpp"
#include "model/names.hpp"
#include "output/json_text.hpp"

namespace sonde::output {

inline std::string json_of(const model::Frame& frame) {
  Members members{
      {"kind", json_string(model::names::of(analysis::stored::frame_kinds, frame.kind))},
      {"name", json_string(frame.name)}};
  const auto add_text = [&](const char* key, std::string_view text) {
    if (!text.empty()) members.emplace_back(key, json_string(text));
  };
  const auto add_number = [&](const char* key, std::uint32_t number) {
    if (number != 0) members.emplace_back(key, std::to_string(number));
  };
  add_text("source", frame.source);
  add_number("roles", frame.roles);
  if (frame.direction != model::Direction::none)
    add_text("direction", model::names::of(model::names::directions, frame.direction));
  add_text("label", frame.detail);
  add_text("module", frame.location.module);
  add_text("function", frame.location.function);
  add_text("file", frame.location.file);
  add_number("line", frame.location.line);
  add_number("offset", frame.location.offset);
  return json_object(members);
}

inline std::string json_of(const model::Track& track) {
  return fmt::format(R"({{"name":{},"is_gpu":{},"cpus":[{}],"running_ns":{},"queued_ns":{}}})",
                     json_string(track.name), track.is_gpu, fmt::join(track.cpu.allowed, ","),
                     std::max<std::int64_t>(track.cpu.running_ns, 0),
                     std::max<std::int64_t>(track.cpu.queued_ns, 0));
}

inline std::string json_of(const model::CounterTrack& counter) {
  const auto point = [](const auto& one) {
    return fmt::format("[{},{:.4g}]", one.first, one.second);
  };
  return json_object(
      {{"name", json_string(counter.name)}, {"points", json_list(counter.points, point)}});
}

inline std::string json_of(const model::TraceHeader& header) {
  std::string frames = "[";
  for (model::FrameId id = 1; id < header.frames.size(); ++id)
    separated(frames) += json_of(header.frames[id]);
  const auto each = [](const auto& track) { return json_of(track); };
  return fmt::format(
      R"({{"rank":{},"host":{},"tracks":{},{}"frames":{}]}})", header.rank,
      json_string(header.host), json_list(header.tracks, each),
      header.counters.empty() ? "" : R"("counters":)" + json_list(header.counters, each) + ',',
      frames);
}

/// The members that end a trace, without braces.
inline std::string json_ending(const model::Metadata& metadata,
                               const std::vector<std::string>& notes) {
  SortedMembers other;
  for (const auto& [key, value] : metadata) other[key] = json_string(value);
  return fmt::format(R"("notes":{},"otherData":{})",
                     json_list(notes, [](const auto& note) { return json_string(note); }),
                     json_sorted_object(other));
}

}  // namespace sonde::output
