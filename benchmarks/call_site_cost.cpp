// Prints the nanoseconds of an MPI call that does nothing, made from a depth of 15 frames: from one
// line, and from eight lines in turn. Run it with and without the option callsite.
#include <mpi.h>

#include <cstdio>

#include "benchmarks/timing.hpp"

namespace {

template <int line>
[[gnu::noinline]] void call() {
  MPI_Send(nullptr, 0, MPI_INT, MPI_PROC_NULL, line, MPI_COMM_WORLD);
  asm volatile("");
}

template <int depth, int... lines>
[[gnu::noinline]] void descend() {
  if constexpr (depth > 0) {
    descend<depth - 1, lines...>();
    asm volatile("");
  } else {
    constexpr int calls = 200'000;
    std::printf("%.1f ", median_ns(calls, [] { (call<lines>(), ...); }) / sizeof...(lines));
  }
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int other_frames = 3;  // main, the last descend and call
  MPI_Init(&argc, &argv);
  descend<15 - other_frames, 0>();
  descend<15 - other_frames, 0, 1, 2, 3, 4, 5, 6, 7>();
  std::puts("");
  MPI_Finalize();
}
