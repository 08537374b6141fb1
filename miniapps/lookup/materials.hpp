// The nuclides of the reactor's twelve materials (the Hoogenboom-Martin model).
#pragma once

#include "miniapps/common/host_array.hpp"
#include "miniapps/lookup/sampling.hpp"

namespace lookup {

constexpr int small_nuclides = 68;
constexpr int large_nuclides = 355;

/// The most nuclides in a material. With more than the large model's, the rest are in none.
constexpr int longest_list(int nuclides) {
  return 34 + (nuclides < large_nuclides ? nuclides : large_nuclides) - small_nuclides;
}

/// As pointers, into the memory of the host or of a device.
struct MaterialsView {
  const int* list_sizes;         ///< [material]
  const int* list_nuclides;      ///< [material][max_list]
  const double* concentrations;  ///< [material][max_list]
  int max_list;
};

/// Data sets give their views through a function that says where an array is, or will be put. This
/// one leaves it on the host.
struct InPlace {
  template <class T>
  const T* operator()(const miniapp::HostArray<T>& array) const {
    return array.data();
  }
};

struct Materials {
  /// Takes one draw for each concentration.
  Materials(int nuclides, Random& random);

  static std::uint64_t bytes(int nuclides) {
    return material_count * (sizeof(int) + longest_list(nuclides) * (sizeof(int) + sizeof(double)));
  }

  /// How many a lookup evaluates, on average.
  [[nodiscard]] double mean_nuclides() const;

  template <class Place>
  [[nodiscard]] MaterialsView view(Place place) const {
    return {place(list_sizes), place(list_nuclides), place(concentrations),
            static_cast<int>(list_nuclides.size() / material_count)};
  }

  miniapp::HostArray<int> list_sizes;
  miniapp::HostArray<int> list_nuclides;
  miniapp::HostArray<double> concentrations;
};

}  // namespace lookup
