// The writers of traces: Chrome's trace events, Perfetto's own format, and OTF2. See
// docs/formats.md.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "model/trace.hpp"
#include "support/headroom.hpp"

namespace sonde::output {

using ByteSink = std::function<void(std::string_view)>;

/// Hands the text to `write` in pieces; with `compress`, as gzip.
std::unique_ptr<model::TraceSink> chrome_trace(ByteSink write, bool compress);

/// The same for Perfetto's binary format, whose packets are compressed in any case.
std::unique_ptr<model::TraceSink> perfetto_trace(ByteSink write, bool compress);

/// The one symbol of the library that alone links libotf2. It writes `name.otf2`, `name.def` and
/// `name/` in `directory`. The caller owns the sink.
using OpenOtf2Trace = model::TraceSink*(const std::string& directory, const std::string& name,
                                        int job_size, support::Headroom headroom);

}  // namespace sonde::output
