#include "miniapps/rsbench/dataset.hpp"

#include <vector>

namespace rsbench {
namespace {

using miniapp::HostArray;

constexpr std::uint64_t data_seed = 42;

/// Every nuclide gets one, and the rest go to random nuclides.
std::vector<int> deal_out(int mean, int nuclides, Random& random) {
  std::vector<int> counts(nuclides, 1);
  for (int left = (mean - 1) * nuclides; left > 0; --left) ++counts[random.draw_below(nuclides)];
  return counts;
}

Pole draw_pole(Random& random) {
  constexpr double scale = 152.5;
  const auto draw = [&](double imaginary_scale) {
    return Complex{scale * random.draw(), imaginary_scale * random.draw()};
  };
  return {
      draw(scale), {draw(1), draw(1), draw(1)}, random.draw_below(waves)};  // braces keep the order
}

}  // namespace

std::uint64_t dataset_bytes(const Problem& problem) {
  return problem.nuclides *
             (sizeof(Nuclide) + problem.windows * sizeof(Window) + problem.poles * sizeof(Pole)) +
         Materials::bytes(problem.nuclides);
}

Dataset make_dataset(const Problem& problem) {
  const auto nuclides = static_cast<std::size_t>(problem.nuclides);
  Random random{data_seed};
  Dataset data{problem, Materials(problem.nuclides, random), HostArray<Nuclide>(nuclides),
               HostArray<Window>(nuclides * problem.windows),
               HostArray<Pole>(nuclides * problem.poles)};
  const std::vector<int> poles = deal_out(problem.poles, problem.nuclides, random);
  const std::vector<int> windows = deal_out(problem.windows, problem.nuclides, random);
  for (Pole& pole : data.poles.span()) pole = draw_pole(random);

  int next_pole = 0;
  int next_window = 0;
  for (std::size_t n = 0; n < nuclides; ++n) {
    data.nuclides[n] = {{}, 1.0 / windows[n], next_window, windows[n]};
    for (int window = 0; window < windows[n]; ++window) {
      const int size = poles[n] / windows[n] + (window < poles[n] % windows[n] ? 1 : 0);
      data.windows[next_window++] = {{random.draw(), random.draw(), random.draw()},
                                     next_pole,
                                     next_pole + std::max(size - 1, 0)};
      next_pole += size;
    }
  }
  for (Nuclide& nuclide : data.nuclides.span()) {
    for (double& number : nuclide.wave_numbers) number = random.draw();
  }
  return data;
}

}  // namespace rsbench
