// Planted waits between the threads of OpenMP; see waits.hpp.
#include <omp.h>

#include <array>

#include "tests/programs/waits.hpp"

namespace {

constexpr int threads = 4;

[[gnu::noinline]] void smooth_row(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void assemble(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void update_table(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void write_log(double ms) { sleep_for(scaled(ms)); }

// The threads share their work badly.

/// The rows grow. The cure pairs the short ones with the long ones.
void triangle(int /*step*/) {
  constexpr int rows = 8;
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int index = 0; index < rows; ++index) {
    const int paired = index % 2 == 0 ? index / 2 : rows - 1 - index / 2;
    smooth_row(5 * (1 + (is_cured ? paired : index)));
  }
}

void slow_thread(int /*step*/) {
#pragma omp parallel num_threads(threads)
  smooth_row(share(omp_get_thread_num() == 1, 62, 46));
}

void slow_thread_at_barrier(int /*step*/) {
#pragma omp parallel num_threads(threads)
  {
    smooth_row(share(omp_get_thread_num() == 2, 50, 14));
#pragma omp barrier
    assemble(25);
  }
}

/// After the cure, thread 0 is nearly as slow as thread 3 was.
void hidden_slow_thread(int /*step*/) {
#pragma omp parallel num_threads(threads)
  {
    smooth_row(share(omp_get_thread_num() == 3, 70, 30));
    if (omp_get_thread_num() == 0) write_log(22);
  }
}

void large_task(int /*step*/) {
#pragma omp parallel num_threads(threads)
#pragma omp single
  for (int block = 0; block < threads; ++block) {
#pragma omp task
    assemble(share(block == 0, 72, 24));
  }
}

/// The cure shares the table out.
template <int serial_ms>
void serial_code(int /*step*/) {
#pragma omp parallel num_threads(threads)
  smooth_row(20);
  if (is_cured) {
#pragma omp parallel num_threads(threads)
    update_table(double{serial_ms} / threads);
  } else {
    update_table(serial_ms);
  }
#pragma omp parallel num_threads(threads)
  assemble(20);
}

// Work is done under a lock that it does not need.

template <int free_ms, int locked_ms>
void critical_section(int /*step*/) {
#pragma omp parallel num_threads(threads)
  {
    assemble(free_ms);
    if (is_cured) update_table(locked_ms);
#pragma omp critical
    if (!is_cured) update_table(locked_ms);
  }
}

void named_critical_in_loop(int /*step*/) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int element = 0; element < 12; ++element) {
    assemble(4);
    if (is_cured) update_table(6);
#pragma omp critical(table)
    if (!is_cured) update_table(6);
  }
}

std::array<omp_lock_t, threads> locks;

[[gnu::noinline]] void add_to_bin(int bin, double ms) {
  omp_set_lock(&locks.at(bin));
  if (ms > 0) update_table(ms);
  omp_unset_lock(&locks.at(bin));
}

/// The cure has a lock for each bin.
void one_lock(int /*step*/) {
#pragma omp parallel num_threads(threads)
  {
    add_to_bin(is_cured ? omp_get_thread_num() : 0, 12);
    assemble(25);
  }
}

/// Thread 0 takes no lock, and is nearly as slow as those that do.
void hidden_lock(int /*step*/) {
#pragma omp parallel num_threads(threads)
  if (const int thread = omp_get_thread_num(); thread == 0) {
    write_log(62);
  } else {
    add_to_bin(is_cured ? thread : 0, 24);
  }
}

void ordered_loop(int /*step*/) {
#pragma omp parallel for num_threads(threads) schedule(static, 1) ordered
  for (int row = 0; row < 2 * threads; ++row) {
    smooth_row(10);
    if (is_cured) write_log(8);
#pragma omp ordered
    if (!is_cured) write_log(8);
  }
}

template <int computing_ms, int sleeping_ms>
void threads_on_one_core(int step) {
#pragma omp parallel num_threads(2)
  {
    if (step == 0) bind_to_core(omp_get_thread_num());
    integrate(computing_ms);
#pragma omp barrier
    if (sleeping_ms > 0) write_log(sleeping_ms);
  }
}

// Programs with nothing to cure.

void even_loops(int /*step*/) {
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int row = 0; row < 2 * threads; ++row) smooth_row(15);
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int element = 0; element < threads; ++element) assemble(30);
}

void dynamic_loop(int /*step*/) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int row = 200; row > 0; --row) smooth_row(row / 4.0);
}

void even_tasks(int /*step*/) {
#pragma omp parallel num_threads(threads)
#pragma omp single
  for (int block = 0; block < 2 * threads; ++block) {
#pragma omp task
    {
#pragma omp task
      smooth_row(10);
      assemble(20);
#pragma omp taskwait
    }
  }
}

void free_locks(int /*step*/) {
#pragma omp parallel num_threads(threads)
  {
    for (int entry = scaled_count(2000); entry > 0; --entry) add_to_bin(omp_get_thread_num(), 0);
    add_to_bin(omp_get_thread_num(), 20);
    assemble(40);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const Cases cases{{"threads-triangle", {triangle}},
                    {"threads-mild", {slow_thread}},
                    {"threads-barrier", {slow_thread_at_barrier}},
                    {"threads-hidden", {hidden_slow_thread}},
                    {"threads-task", {large_task}},
                    {"serial-strong", {serial_code<40>}},
                    {"serial-mild", {serial_code<10>}},
                    {"lock-critical", {critical_section<10, 16>}},
                    {"lock-critical-mild", {critical_section<45, 4>}},
                    {"lock-named", {named_critical_in_loop}},
                    {"lock-one", {one_lock}},
                    {"lock-hidden", {hidden_lock}},
                    {"lock-ordered", {ordered_loop}},
                    {"core-threads", {threads_on_one_core<35, 0>}},
                    {"core-threads-mild", {threads_on_one_core<15, 35>}},
                    {"healthy-loops", {even_loops}},
                    {"healthy-dynamic", {dynamic_loop, 1}},
                    {"healthy-tasks", {even_tasks}},
                    {"healthy-locks", {free_locks}}};
  const Case* chosen = chosen_case(cases, argc, argv);
  if (chosen == nullptr) return 2;
  for (omp_lock_t& lock : locks) omp_init_lock(&lock);
  print_seconds(time_steps(*chosen, [] {}));
}
