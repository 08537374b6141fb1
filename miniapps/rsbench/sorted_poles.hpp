// The data of variant 7: the same numbers, with each window's poles grouped by what is done to
// them.
#pragma once

#include "miniapps/rsbench/dataset.hpp"

namespace rsbench {

struct SortedPole {
  Complex position;
  Residues residues;
};

struct alignas(16) SortedWindow {
  /// Poles from starts[2w] are of wave w and far from every energy. Those from starts[2w + 1] are
  /// of that wave too, and may need the series.
  std::array<int, 2 * waves + 1> starts;
  Background background;
};

struct SortedView : MaterialsView {
  const Nuclide* nuclides;
  const SortedWindow* windows;
  const SortedPole* poles;
};

class SortedPoles {
 public:
  /// `data` must outlive this.
  explicit SortedPoles(const Dataset& data);

  static std::uint64_t bytes(const Problem& problem) {
    return problem.nuclides *
           (problem.windows * sizeof(SortedWindow) + problem.poles * sizeof(SortedPole));
  }

  template <class Place = InPlace>
  [[nodiscard]] SortedView view(Place place = {}) const {
    return {data_.materials.view(place), place(data_.nuclides), place(windows_), place(poles_)};
  }

 private:
  const Dataset& data_;
  miniapp::HostArray<SortedWindow> windows_;
  miniapp::HostArray<SortedPole> poles_;
};

}  // namespace rsbench
