// A trace as Caliper's event-trace writes it: a .cali file with a record for each event. See
// docs/caliper-files.md.
#pragma once

#include "output/traces.hpp"

namespace sonde::output {

/// Hands the text to `write` in pieces; with `compress`, as gzip.
std::unique_ptr<model::TraceSink> cali_trace(ByteSink write, bool compress);

}  // namespace sonde::output
