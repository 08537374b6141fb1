// A library that plain_guest and Python load late, as Devito loads the code that it generates.
#include <omp.h>

#include <ctime>

extern "C" void late_hotspot() {
  for (const std::clock_t end = std::clock() + CLOCKS_PER_SEC / 2; std::clock() < end;) {
    for (int i = 0; i < 1'000'000; ++i) asm volatile("");
  }
}

/// 6 if the region runs on the runtime that this library's other calls go to.
extern "C" int sum_of_thread_numbers() {
  int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
  {
#pragma omp barrier
    sum += omp_get_thread_num();
  }
  return sum;
}
