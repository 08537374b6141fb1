// Putting the ranks' clocks on that of rank 0.
#pragma once

#include <cstdint>
#include <functional>

#include "model/ranks.hpp"

namespace sonde::job {

/// When this rank's clock read `at`, that of rank 0 read `at + ahead`. In nanoseconds.
struct Offset {
  std::int64_t at = 0;
  std::int64_t ahead = 0;
};

/// Every rank calls this. Each times a few round trips to its parent in the tree; a difference that
/// they cannot tell from zero, as between ranks of one node, is zero.
Offset measure_offset(model::Ranks& ranks, const std::function<std::int64_t()>& clock);

/// A reading of this rank's clock on that of rank 0, with steady drift between the two offsets.
inline std::int64_t on_first_clock(std::int64_t ns, const Offset& early, const Offset& late) {
  if (late.ahead == early.ahead || late.at == early.at) return ns + late.ahead;
  const double drift =
      static_cast<double>(late.ahead - early.ahead) / static_cast<double>(late.at - early.at);
  return ns + early.ahead + static_cast<std::int64_t>(drift * static_cast<double>(ns - early.at));
}

}  // namespace sonde::job
