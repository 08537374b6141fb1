// Each phase is a region, and `solve` counts its sweeps.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

#include "exercise.h"

std::vector<double> assemble(int size) {
  SONDE_FUNCTION();
  std::vector<double> field(size);
  for (int at = 0; at < size; ++at) field[at] = at % 7;
  return field;
}

void solve(std::vector<double>& field, int sweeps) {
  SONDE_LOOP_SCOPE("solve");
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    SONDE_ITERATION();
    for (std::size_t at = 1; at + 1 < field.size(); ++at)
      field[at] = (field[at - 1] + field[at + 1]) / 2;
  }
}

double check(const std::vector<double>& field) {
  SONDE_FUNCTION();
  return std::accumulate(field.begin(), field.end(), 0.0);
}

int main() {
  SONDE_FUNCTION();
  std::vector<double> field = assemble(100'000 + exercise_input());
  solve(field, 50);
  std::printf("result %.0f\n", check(field));
}
