// Chrome's trace events, which Perfetto opens. See docs/formats.md.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "model/trace.hpp"

namespace sonde::output {

using ByteSink = std::function<void(std::string_view)>;

/// Hands the text to `write` in pieces; with `compress`, as gzip.
std::unique_ptr<model::TraceSink> chrome_trace(ByteSink write, bool compress);

}  // namespace sonde::output
