// The order of variant 7: by material, and within one by energy.
#pragma once

#include <cmath>

#include "miniapps/lookup/sampling.hpp"

namespace lookup {

/// The mean size for which a bucket has room for eight standard deviations more.
inline int mean_size_for(int capacity) {
  return static_cast<int>(std::pow(std::sqrt(capacity + 16.0) - 4, 2));
}

/// Divides each material's energies into equal ranges that expect about the same number of lookups.
/// Fuel, the slowest, comes first.
class Buckets {
 public:
  Buckets() = default;
  Buckets(std::uint64_t lookups, int mean_size) {
    for (int material = 0; material < material_count; ++material) {
      const double expected = material_shares()[material] * static_cast<double>(lookups);
      first_[material + 1] = first_[material] + static_cast<int>(std::ceil(expected / mean_size));
    }
  }

  [[nodiscard]] HOST_DEVICE int count() const { return first_[material_count]; }
  [[nodiscard]] HOST_DEVICE int first_in(int material) const { return first_[material]; }
  [[nodiscard]] HOST_DEVICE int count_in(int material) const {
    return first_[material + 1] - first_[material];
  }

  [[nodiscard]] HOST_DEVICE int of(Sample sample) const {
    return first_[sample.material] + bin_of(sample.energy, count_in(sample.material));
  }

  [[nodiscard]] HOST_DEVICE int material_of(int bucket) const {
    int material = 0;
    for (int next = 1; next < material_count; ++next) material += bucket >= first_[next] ? 1 : 0;
    return material;
  }

  /// Bins within one bucket, for sorting it.
  struct Ruler {
    double scale;
    double offset;
    int bins;

    /// Never decreases as the energy grows.
    [[nodiscard]] HOST_DEVICE int bin(double energy) const {
      const int unclamped = static_cast<int>(energy * scale - offset);
      return unclamped < 0 ? 0 : unclamped < bins ? unclamped : bins - 1;
    }
  };

  [[nodiscard]] HOST_DEVICE Ruler ruler(int bucket, int bins) const {
    const int material = material_of(bucket);
    const double per_bucket = bins;
    return {count_in(material) * per_bucket, (bucket - first_[material]) * per_bucket, bins};
  }

 private:
  std::array<int, material_count + 1> first_{};
};

}  // namespace lookup
