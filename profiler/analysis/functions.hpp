// Samples by function. A profile has a frame for each line of a function that a stack has reached.
#pragma once

#include "analysis/compare.hpp"

namespace sonde::analysis {

/// The name of a sampled function, never blank. The parts and copies that a compiler makes of one
/// function, such as `solve.cold` and `solve.constprop.0`, all have that function's name.
std::string function_name(const model::Frame& frame);

/// The same without arguments, where the name is a function's.
std::string brief_function_name(std::string_view name);

/// The samples that fell in a function itself, and not in a function that it called or inlined.
struct OwnSamples {
  double count = 0;  ///< on all ranks
  double ns = 0;     ///< on the average rank
};

/// By a name that the next version of the program has too: it has no module, arguments or address.
using FunctionSamples = std::map<std::string, OwnSamples>;

FunctionSamples samples_by_function(std::span<const Profile> ranks);

/// Each side has an entry for each run. The largest change comes first. It is empty unless both
/// sides have samples.
std::vector<FunctionDifference> compare_functions(std::span<const FunctionSamples> a,
                                                  std::span<const FunctionSamples> b,
                                                  const Tolerance& tolerance);

}  // namespace sonde::analysis
