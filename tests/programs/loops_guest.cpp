// Loops whose iterations are marked on other threads than the one that opened them.
#include <caliper/cali.h>

#include <latch>
#include <thread>

#include "tests/programs/scenarios.hpp"

namespace {

constexpr int threads = 4;
constexpr int cells = 1000;

void on_threads(void (*work)()) {
  std::vector<std::jthread> team(threads);
  for (std::jthread& thread : team) thread = std::jthread(work);
}

void mark_share() {
  for (int cell = 0; cell < cells / threads; ++cell) SONDE_ITERATION();
}

void in_steps(void (*step)()) {
  SONDE_LOOP_SCOPE("steps");
  for (int count = 0; count < 3; ++count) {
    SONDE_ITERATION();
    SONDE_LOOP_SCOPE("cells");
    step();
  }
}

void openmp() {
  in_steps([] {
#pragma omp parallel for num_threads(threads)
    for (int cell = 0; cell < cells; ++cell) {
      SONDE_SCOPE("cell");
      SONDE_ITERATION();
    }
  });
}

void plain_threads() {
  in_steps([] { on_threads(mark_share); });
}

/// The other threads make their first mark while thread 0 is in a loop of its own.
void inner_loops() {
  in_steps([] {
    std::latch in_inner_loop(1);
    std::latch marked(threads - 1);
#pragma omp parallel for num_threads(threads)
    for (int cell = 0; cell < cells; ++cell) {
      const bool is_first_of_another = cell > 0 && cell % (cells / threads) == 0;
      if (is_first_of_another) in_inner_loop.wait();
      SONDE_ITERATION();
      if (is_first_of_another) marked.count_down();
      SONDE_LOOP_SCOPE("faces");
      if (cell == 0) in_inner_loop.count_down();
      if (cell == 0) marked.wait();
      for (int face = 0; face < 2; ++face) SONDE_ITERATION();
    }
  });
}

void on_every_thread() {
#pragma omp parallel num_threads(threads)
  {
    SONDE_LOOP_SCOPE("cells");
    mark_share();
  }
}

void owned_by_a_worker() {
  std::jthread([] {
    SONDE_LOOP_SCOPE("cells");
    on_threads(mark_share);
  }).join();
}

/// The main thread has a loop too, so the helpers of the worker's could be taken for its own.
template <bool is_told>
void two_owners() {
  SONDE_LOOP_SCOPE("steps");
  std::jthread([] {
    SONDE_LOOP_SCOPE("cells");
    static const sonde_path here = sonde_current_path();
    on_threads([] {
      if (is_told) sonde_set_thread_parent(here);
      mark_share();
    });
  }).join();
}

void no_loop() {
  in_steps([] {});
  on_threads(mark_share);
  SONDE_ITERATION();
}

/// Caliper's marks name their loop, which here is neither the innermost nor the main thread's.
void caliper() {
  CALI_CXX_MARK_LOOP_BEGIN(steps, "steps");
  std::jthread([] {
    CALI_MARK_LOOP_BEGIN(rows, "rows");
    cali::Loop columns("columns");
#pragma omp parallel for num_threads(threads) default(none) shared(columns)
    for (int cell = 0; cell < cells; ++cell) {
      if (cell % 100 == 0) CALI_CXX_MARK_LOOP_ITERATION(steps, cell);
      if (cell % 10 == 0) CALI_MARK_ITERATION_BEGIN(rows, cell);
      columns.iteration(cell);
    }
    columns.end();
    CALI_MARK_LOOP_END(rows);
  }).join();
  CALI_CXX_MARK_LOOP_END(steps);
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"openmp", openmp},
               {"plain_threads", plain_threads},
               {"inner_loops", inner_loops},
               {"on_every_thread", on_every_thread},
               {"owned_by_a_worker", owned_by_a_worker},
               {"two_owners", two_owners<false>},
               {"two_owners_and_parents", two_owners<true>},
               {"no_loop", no_loop},
               {"caliper", caliper}},
              argc, argv);
}
