// Collapsed stacks, which speedscope and flamegraph.pl read. docs/formats.md has the format.
#pragma once

#include <span>

#include "model/profile.hpp"

namespace sonde::output {

/// A line for each distinct path of names, with the sum over all ranks of a metric that adds up.
/// The metric `time` gives each row's exclusive nanoseconds.
std::string folded_stacks(std::span<const model::Profile> ranks, std::string_view metric);

}  // namespace sonde::output
