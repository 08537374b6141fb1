// Prints the percent by which a configuration slows a fixed piece of arithmetic. Spans with and
// without it alternate, on one core that the profiler's own thread must share.
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <sonde/sonde.hpp>
#include <vector>

namespace {

/// At the end of a chain of calls, for `callpath` to walk.
template <int depth>
[[gnu::noinline]] double seconds_of_work() {
  if constexpr (depth > 0) {
    const double seconds = seconds_of_work<depth - 1>();
    asm volatile("");
    return seconds;
  }
  const auto start = std::chrono::steady_clock::now();
  unsigned long state = 1;
  for (int step = 0; step < 50'000'000; ++step) {
    state *= state;
    asm volatile("" : "+r"(state));
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int argc, char** argv) {
  cpu_set_t one{};
  CPU_SET(::sched_getcpu(), &one);
  ::sched_setaffinity(0, sizeof one, &one);
  sonde::ConfigManager profiler;
  if (argc != 2 || profiler.add(argv[1]) != SONDE_OK) return 2;
  std::vector<double> ratios(81);
  for (double& ratio : ratios) {
    profiler.start();
    ratio = seconds_of_work<30>();
    profiler.stop();
    ratio /= seconds_of_work<30>();
  }
  std::ranges::sort(ratios);
  std::printf("%.2f\n", 100 * (ratios[ratios.size() / 2] - 1));
}
