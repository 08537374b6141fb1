// The synthetic resonances. A nuclide's energies are divided into equal windows, each with a
// background and a few poles.
#pragma once

#include "miniapps/rsbench/complex.hpp"
#include "miniapps/rsbench/problem.hpp"

namespace rsbench {

/// Total, absorption, fission and elastic.
constexpr int channel_count = 4;
using Channels = std::array<double, channel_count>;

/// The values of the angular momentum.
constexpr int waves = 4;

struct Residues {
  Complex total;
  Complex absorption;
  Complex fission;
};

struct Pole {
  Complex position;
  Residues residues;
  int wave;
};

/// Each background is proportional to the energy.
struct Background {
  double total;
  double absorption;
  double fission;
};

struct Window {
  Background background;
  int first_pole;  ///< among those of all nuclides
  int end_pole;    ///< As in RSBench, this leaves the window's last pole out.
};

struct Nuclide {
  std::array<double, waves> wave_numbers;
  double window_width;
  int first_window;  ///< among those of all nuclides
  int windows;

  [[nodiscard]] HOST_DEVICE int window_of(double energy) const {
    const auto window = static_cast<int>(energy / window_width);
    return first_window + (window < windows ? window : windows - 1);
  }
};

/// A data set as pointers, into the memory of the host or of a device.
struct DataView : MaterialsView {
  const Nuclide* nuclides;
  const Window* windows;
  const Pole* poles;
};

struct Dataset {
  Problem problem;
  Materials materials;
  miniapp::HostArray<Nuclide> nuclides;
  miniapp::HostArray<Window> windows;
  miniapp::HostArray<Pole> poles;

  template <class Place = InPlace>
  [[nodiscard]] DataView view(Place place = {}) const {
    return {materials.view(place), place(nuclides), place(windows), place(poles)};
  }
};

std::uint64_t dataset_bytes(const Problem& problem);

Dataset make_dataset(const Problem& problem);

}  // namespace rsbench
