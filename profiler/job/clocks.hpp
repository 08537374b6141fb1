// Putting the ranks' clocks on that of rank 0.
#pragma once

#include <functional>

#include "job/tree.hpp"

namespace sonde::job {

/// When this rank's clock read `at`, that of rank 0 read `at + ahead`. In nanoseconds.
struct Offset {
  std::int64_t at = 0;
  std::int64_t ahead = 0;
};

/// Every rank calls this. Each times a few round trips to its parent in the tree; a difference that
/// they cannot tell from zero, as between ranks of one node, is zero.
inline Offset measure_offset(Ranks& ranks, const std::function<std::int64_t()>& clock) {
  constexpr int round_trips = 8;
  const Place place(ranks, 0);
  std::int64_t ahead = 0;
  if (place.parent) {
    const auto above = unpack<std::int64_t>(ranks.receive(*place.parent));
    // The parent read its clock between question and answer, so each trip narrows the difference.
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
    for (int trip = 0; trip < round_trips; ++trip) {
      const std::int64_t asked = clock();
      ranks.send(*place.parent, "");
      const auto theirs = unpack<std::int64_t>(ranks.receive(*place.parent));
      least = std::max(least, theirs - clock());
      most = std::min(most, theirs - asked);
    }
    ahead = above + (least <= 0 && most >= 0 ? 0 : least + (most - least) / 2);
  }
  const Offset offset{clock(), ahead};
  for (auto child = place.children.rbegin(); child != place.children.rend(); ++child) {
    ranks.send(*child, pack(ahead));
    for (int trip = 0; trip < round_trips; ++trip) {
      ranks.receive(*child);
      ranks.send(*child, pack(clock()));
    }
  }
  return offset;
}

/// A reading of this rank's clock on that of rank 0, with steady drift between the two offsets.
inline std::int64_t on_first_clock(std::int64_t ns, const Offset& early, const Offset& late) {
  if (late.ahead == early.ahead || late.at == early.at) return ns + late.ahead;
  const double drift =
      static_cast<double>(late.ahead - early.ahead) / static_cast<double>(late.at - early.at);
  return ns + early.ahead + static_cast<std::int64_t>(drift * static_cast<double>(ns - early.at));
}

}  // namespace sonde::job
