// The table is built once, and the run says how many steps it had.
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
  sonde::set_metadata("steps", steps);
  const std::vector<int> table = build_table();
  long long sum = 0;
  for (int number = 0; number < steps; ++number) sum += step(table, number);
  std::printf("result %lld\n", sum);
}
