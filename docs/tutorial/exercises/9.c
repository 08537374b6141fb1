/* Give this program an option `-P CONFIG` that profiles it, with a region `count_primes`. A wrong
 * configuration must be explained on stderr, and end the program with status 2. */
#include <sonde/sonde.h>

#include <stdio.h>

#include "exercise.h"

static int count_primes(int below) {
  int count = 0;
  for (int number = 2; number < below; ++number) {
    int factor = 2;
    while (factor * factor <= number && number % factor != 0) ++factor;
    count += factor * factor > number;
  }
  return count;
}

int main(void) {
  printf("result %d\n", count_primes(1000000 + 100 * exercise_input()));
  return 0;
}
