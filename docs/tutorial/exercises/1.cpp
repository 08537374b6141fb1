// Mark `main`; inside it `assemble`, `solve` and `check`; and count the sweeps of `solve`.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

#include "exercise.h"

std::vector<double> assemble(int size) {
  std::vector<double> field(size);
  for (int at = 0; at < size; ++at) field[at] = at % 7;
  return field;
}

void solve(std::vector<double>& field, int sweeps) {
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t at = 1; at + 1 < field.size(); ++at)
      field[at] = (field[at - 1] + field[at + 1]) / 2;
  }
}

double check(const std::vector<double>& field) {
  return std::accumulate(field.begin(), field.end(), 0.0);
}

int main() {
  std::vector<double> field = assemble(100'000 + exercise_input());
  solve(field, 50);
  std::printf("result %.0f\n", check(field));
}
