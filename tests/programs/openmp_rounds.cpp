// Thousands of rounds of every kind of OpenMP construct, each with a known answer. It prints how
// many rounds of each were right, which must not depend on whether Sonde stands in front of the
// runtime.
#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

// The tasks store into their parent's frame, just above the arguments that it passes to the
// runtime.
long fibonacci(int n) {  // NOLINT(misc-no-recursion)
  long x = 0;
  long y = 0;
  if (n < 2) return n;
#pragma omp task shared(x)
  x = fibonacci(n - 1);
#pragma omp task shared(y)
  y = fibonacci(n - 2);
#pragma omp taskwait
  return x + y;
}

int tasks() {
  long result = 0;
#pragma omp parallel
#pragma omp single
  result = fibonacci(12);
  return result == 144;
}

int dependences() {
  long value = 1;
#pragma omp parallel
#pragma omp single
  for (int step = 0; step < 6; ++step) {
#pragma omp task depend(inout : value) priority(1) if (step % 3 != 0)
    value = 2 * value + step;
#pragma omp taskwait depend(in : value)
  }
  return value == 121;
}

int task_loops(unsigned long long count) {
  long sum = 0;
#pragma omp parallel
#pragma omp single
  {
#pragma omp taskloop reduction(+ : sum) grainsize(3)
    for (long i = 30; i > 0; i -= 3) sum += i;
#pragma omp taskloop reduction(+ : sum) num_tasks(3)
    for (unsigned long long i = 2; i < count; i += 2) sum += static_cast<long>(i);
  }
  return sum == 165 + 90;
}

int loops() {
  std::array<long, 40> cells{};
#pragma omp parallel for schedule(dynamic, 3)
  for (int i = 1; i < 40; i += 2) cells[i] += i;
#pragma omp parallel for schedule(monotonic : guided, 2)
  for (int i = 39; i >= 0; --i) cells[i] += 1;
#pragma omp parallel for schedule(runtime)
  for (int i = 0; i < 40; ++i) cells[i] *= 2;
#pragma omp parallel sections
  {
#pragma omp section
    cells[0] += 5;
#pragma omp section
    cells[1] += 7;
  }
  long sum = 0;
  for (const long cell : cells) sum += cell;
  return sum == 2L * (400 + 40) + 12;
}

int barriers() {
  long shared = 0;
  long sum = 0;
#pragma omp parallel num_threads(3) reduction(task, + : sum)
  {
    long copied = 0;
#pragma omp single copyprivate(copied)
    copied = 7;
#pragma omp atomic
    shared += copied;
#pragma omp barrier
#pragma omp task in_reduction(+ : sum)
    sum += shared;
  }
  return sum == 63;
}

}  // namespace

int main(int argc, char** argv) {
  const long rounds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
  std::array<long, 5> right{};
  for (long round = 0; round < rounds; ++round) {
    right[0] += tasks();
    right[1] += dependences();
    right[2] += task_loops(18 + argc);
    right[3] += loops();
    right[4] += barriers();
  }
  std::printf("%ld %ld %ld %ld %ld\n", right[0], right[1], right[2], right[3], right[4]);
  return 0;
}
