// How the files of traces store events and frames, for their writers and their readers alike.
// docs/formats.md describes it.
#pragma once

#include <array>

#include "model/trace.hpp"

namespace sonde::analysis::stored {

/// By FrameKind.
inline constexpr std::array frame_kinds{"region", "loop",    "call",     "gpu_call", "parallel",
                                        "task",   "barrier", "caller",   "kernel",   "memcpy",
                                        "memset", "thread",  "function", "group"};

/// A reader passes over later kinds, and takes later joins for none.
constexpr auto last_kind = model::EventKind::sample;
constexpr auto last_join = model::Join::stream_wait;

constexpr unsigned kind_bits = 4;
using Fields = std::array<std::uint64_t, 8>;

/// Gives `put` the time since `before_ns`; the kind, with a bit above it for each field that is not
/// zero; and those fields. An end has no frame, since it has that of its begin.
void encode(const model::Event& event, std::int64_t before_ns, auto put) {
  const Fields fields{event.kind == model::EventKind::end ? 0 : event.frame,
                      static_cast<std::uint32_t>(event.peer),
                      static_cast<std::uint32_t>(event.tag),
                      event.bytes,
                      event.link,
                      event.communicator,
                      event.request,
                      static_cast<std::uint64_t>(event.join)};
  auto code = static_cast<std::uint64_t>(event.kind);
  for (unsigned index = 0; index < fields.size(); ++index)
    code |= std::uint64_t{fields[index] != 0} << (kind_bits + index);
  put(static_cast<std::uint64_t>(event.ns - before_ns));
  put(code);
  for (const std::uint64_t field : fields) {
    if (field != 0) put(field);
  }
}

}  // namespace sonde::analysis::stored
