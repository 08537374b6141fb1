#include "job/clocks.hpp"

#include "job/tree.hpp"

namespace sonde::job {
namespace {

constexpr int round_trips = 8;

}  // namespace

Offset measure_offset(Ranks& ranks, const std::function<std::int64_t()>& clock) {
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

}  // namespace sonde::job
