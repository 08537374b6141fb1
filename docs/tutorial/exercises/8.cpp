// This was faster when recorded/8-before.json was made. Find what changed, and undo it. Also
// describe the run, with the metadata `steps`.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <vector>

#include "exercise.h"

std::vector<int> build_table() {
  SONDE_FUNCTION();
  std::vector<int> divisors(200'000 + exercise_input());
  for (std::size_t factor = 1; factor < divisors.size(); ++factor) {
    for (std::size_t number = factor; number < divisors.size(); number += factor)
      ++divisors[number];
  }
  return divisors;
}

long long step(const std::vector<int>& table, int number) {
  SONDE_FUNCTION();
  long long sum = 0;
  for (std::size_t at = number; at < table.size(); ++at) sum += table[at] % (number + 2);
  return sum;
}

int main() {
  SONDE_SCOPE("main");
  constexpr int steps = 30;
  long long sum = 0;
  for (int number = 0; number < steps; ++number) sum += step(build_table(), number);
  std::printf("result %lld\n", sum);
}
