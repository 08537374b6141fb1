// A point reads 8 bytes and writes 8, and takes four operations. Swapping the arrays moves nothing.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <vector>

#include "exercise.h"

constexpr int points = 4'000'000;

void update(const std::vector<double>& now, std::vector<double>& next) {
  SONDE_FUNCTION();
  SONDE_WORK(16.0 * points, 4.0 * points, SONDE_FP64);
  exercise_watch(now.data(), next.data());
  for (int at = 1; at <= points; ++at)
    next[at] = 0.25 * (now[at - 1] + now[at + 1]) + 0.5 * now[at];
}

int main() {
  SONDE_SCOPE("main");
  std::vector<double> now(points + 2);
  std::vector<double> next(points + 2);
  now[points / 2] = 1e6 + 100 * exercise_input();
  for (int step = 0; step < 20; ++step) {
    update(now, next);
    now.swap(next);
  }
  std::printf("result %.0f\n", now[points / 2]);
}
