/* A manager takes the configuration, and writes the reports when it is destroyed. */
#include <sonde/sonde.h>

#include <stdio.h>
#include <string.h>

#include "exercise.h"

static int count_primes(int below) {
  SONDE_FUNCTION_BEGIN();
  int count = 0;
  for (int number = 2; number < below; ++number) {
    int factor = 2;
    while (factor * factor <= number && number % factor != 0) ++factor;
    count += factor * factor > number;
  }
  SONDE_FUNCTION_END();
  return count;
}

int main(int argc, char** argv) {
  sonde_manager* profiler = sonde_manager_create();
  if (argc == 3 && strcmp(argv[1], "-P") == 0 && sonde_manager_add(profiler, argv[2]) != SONDE_OK) {
    fprintf(stderr, "%s\n", sonde_manager_message(profiler));
    return 2;
  }
  sonde_manager_start(profiler);
  printf("result %d\n", count_primes(1000000 + 100 * exercise_input()));
  sonde_manager_destroy(profiler);
  return 0;
}
