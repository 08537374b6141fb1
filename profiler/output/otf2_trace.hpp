// OTF2 archives. The writer is a library of its own, so that only it links libotf2.
#pragma once

#include "model/trace.hpp"
#include "support/headroom.hpp"

namespace sonde::output {

/// The one symbol of that library. It writes `name.otf2`, `name.def` and `name/` in `directory`.
/// The caller owns the sink.
using OpenOtf2Trace = model::TraceSink*(const std::string& directory, const std::string& name,
                                        int job_size, support::Headroom headroom);

}  // namespace sonde::output
