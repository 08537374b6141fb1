// Prints the nanoseconds that one begin/end pair costs under the configuration in CALI_CONFIG.
// scripts/benchmark.py also builds this with WITH_CALIPER, to measure Caliper by the same loop.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#ifdef WITH_CALIPER
#include <caliper/cali.h>
#define BEGIN CALI_MARK_BEGIN
#define END CALI_MARK_END
#else
#include <sonde/sonde.h>
#define BEGIN SONDE_BEGIN
#define END SONDE_END
#endif

namespace {

/// Stands for the work of a region: the compiler may keep nothing in registers across it.
void barrier() { asm volatile("" ::: "memory"); }

}  // namespace

int main() {
  constexpr int rounds = 500'000;
  std::array<double, 7> trials{};
  BEGIN("main");
  for (double& ns : trials) {
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round) {
      BEGIN("exchange_halos");
      barrier();
      END("exchange_halos");
      barrier();
      BEGIN("solve");
      barrier();
      END("solve");
      barrier();
    }
    ns =
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
        (2 * rounds);
  }
  END("main");
  std::sort(trials.begin(), trials.end());
  std::printf("%.2f\n", trials[trials.size() / 2]);
}
