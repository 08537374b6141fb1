// Prints the nanoseconds that one begin/end pair costs under the configuration in CALI_CONFIG.
// The argument is the number of rounds in a trial; the seven trials make 28 events for each.
// WITH_CALIPER uses Caliper's macros: Sonde's own version of them, or in scripts/benchmark.py also
// the real ones.
#include <cstdio>
#include <string>

#include "benchmarks/timing.hpp"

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

int main(int argc, char** argv) {
  BEGIN("main");
  const double ns = median_ns(argc > 1 ? std::stoi(argv[1]) : 500'000, [] {
    BEGIN("exchange_halos");
    barrier();
    END("exchange_halos");
    barrier();
    BEGIN("solve");
    barrier();
    END("solve");
    barrier();
  });
  END("main");
  std::printf("%.2f\n", ns / 2);
}
