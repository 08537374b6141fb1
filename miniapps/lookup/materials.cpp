#include "miniapps/lookup/materials.hpp"

#include <algorithm>
#include <vector>

namespace lookup {
namespace {

std::vector<int> nuclides_in(int material, int nuclides) {
  switch (material) {
    case fuel: {
      std::vector<int> list{58, 59, 60, 61, 40, 42, 43, 44, 45, 46, 1,  2,  3,  7,  8,  9,  10,
                            29, 57, 47, 48, 0,  62, 15, 33, 34, 52, 53, 54, 55, 56, 18, 23, 41};
      for (int extra = small_nuclides; extra < nuclides; ++extra) list.push_back(extra);
      return list;
    }
    case 1:  // cladding
      return {63, 64, 65, 66, 67};
    case 2:  // cold and hot water
    case 3:
      return {24, 41, 4, 5};
    case 4:  // vessel
      return {19, 20, 21, 22, 35, 36, 37, 38, 39, 25, 27, 28, 29, 30,
              31, 32, 26, 49, 50, 51, 11, 12, 13, 14, 6,  16, 17};
    case 10:  // assembly ends
    case 11:
      return {24, 41, 4, 5, 63, 64, 65, 66, 67};
    default:  // reflectors, plates and nozzles
      return {24, 41, 4, 5, 19, 20, 21, 22, 35, 36, 37, 38, 39, 25, 49, 50, 51, 11, 12, 13, 14};
  }
}

}  // namespace

Materials::Materials(int nuclides, Random& random)
    : list_sizes(material_count),
      list_nuclides(std::size_t{material_count} * longest_list(nuclides)),
      concentrations(list_nuclides.size()) {
  std::ranges::fill(list_nuclides.span(), 0);
  std::ranges::fill(concentrations.span(), 0);
  for (int material = 0; material < material_count; ++material) {
    const std::vector<int> list = nuclides_in(material, std::min(nuclides, large_nuclides));
    list_sizes[material] = static_cast<int>(list.size());
    int entry = material * longest_list(nuclides);
    for (const int nuclide : list) {
      list_nuclides[entry] = nuclide;
      concentrations[entry++] = random.draw();
    }
  }
}

double Materials::mean_nuclides() const {
  double sum = 0;
  for (int material = 0; material < material_count; ++material)
    sum += material_shares()[material] * list_sizes[material];
  return sum;
}

}  // namespace lookup
