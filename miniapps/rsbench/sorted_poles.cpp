#include "miniapps/rsbench/sorted_poles.hpp"

#include "miniapps/rsbench/faddeeva.hpp"

namespace rsbench {
namespace {

int group_of(const Pole& pole, bool has_doppler) {
  const Complex nearest = 0.5 * (std::clamp(pole.position.re, 0.0, 1.0) - pole.position);
  const bool may_be_near = squared_modulus(nearest) < 1.001 * faddeeva::far * faddeeva::far;
  return 2 * pole.wave + (has_doppler && may_be_near ? 1 : 0);
}

}  // namespace

SortedPoles::SortedPoles(const Dataset& data)
    : data_(data), windows_(data.windows.size()), poles_(data.poles.size()) {
  std::ranges::fill(poles_.span(), SortedPole{});  // those that are left out are copied too
#pragma omp parallel for
  for (std::size_t n = 0; n < windows_.size(); ++n) {
    const Window& window = data.windows[n];
    SortedWindow& sorted = windows_[n] = {{window.first_pole}, window.background};
    int next = window.first_pole;
    for (int group = 0; group < 2 * waves; ++group) {
      for (int at = window.first_pole; at < window.end_pole; ++at) {
        const Pole& pole = data.poles[at];
        if (group_of(pole, data.problem.has_doppler) == group)
          poles_[next++] = {pole.position, pole.residues};
      }
      sorted.starts[group + 1] = next;
    }
  }
}

}  // namespace rsbench
