#include "miniapps/xsbench/reference.hpp"

#include <algorithm>
#include <cmath>

#include "miniapps/xsbench/physics.hpp"

namespace xsbench {
namespace {

Channels plain_xs(const DataView& data, Sample sample) {
  Channels sum{};
  for (int position = 0; position < data.list_sizes[sample.material]; ++position) {
    const int entry = sample.material * data.max_list + position;
    const Point* first = data.points_of(data.list_nuclides[entry]);
    const Point* last = first + data.points_per_nuclide - 1;
    const Point* high =
        std::ranges::upper_bound(first + 1, last, sample.energy, {}, &Point::energy);
    const Point* low = high - 1;
    const double weight = (sample.energy - low->energy) / (high->energy - low->energy);
    for (int c = 0; c < channel_count; ++c) {
      sum[c] += data.concentrations[entry] * (low->xs[c] + weight * (high->xs[c] - low->xs[c]));
    }
  }
  return sum;
}

}  // namespace

Reference reference_for(const Dataset& data) {
  const auto evaluate = [view = data.view()](Sample sample) {
    Reference::Result result{plain_xs(view, sample), 1};
    for (const double xs : result.xs) result.scale = std::max(result.scale, std::abs(xs));
    return result;
  };
  return {rules, channel_count, evaluate};
}

}  // namespace xsbench
