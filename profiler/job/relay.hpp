// Streaming the ranks' traces to the one that writes, a block at a time and a rank at a time.
#pragma once

#include <functional>

#include "model/ranks.hpp"
#include "model/trace.hpp"

namespace sonde::job {

/// Plays this rank's trace into a sink, short of finishing it. Returns the events that it lost.
using Player = std::function<std::uint64_t(model::TraceSink&)>;

/// For every rank but the writer. `play` is empty if this rank has no trace.
void send_trace(model::Ranks& ranks, int writer, const Player& play);

/// Plays all traces into `sink`, and returns the events that they lost. If the sink is null or
/// throws, the other ranks are still heard out, so that none waits for ever.
std::uint64_t receive_traces(model::Ranks& ranks, const Player& play, model::TraceSink* sink);

}  // namespace sonde::job
