// A library that plain_guest and Python load late, as Devito loads the code that it generates.
#include <omp.h>

#include "tests/programs/burn.hpp"

extern "C" void late_hotspot() { burn(0.5); }
extern "C" void brief_hotspot() { burn(0.004); }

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
