// Planted waits that come from how ranks share their work, also with threads; see waits.hpp.
#include <omp.h>

#include <vector>

#include "tests/programs/waits_mpi.hpp"

namespace {

[[gnu::noinline]] void compute_forces(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void move_particles(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void solve_field(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void read_input(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void write_log(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void update_table(double ms) { sleep_for(scaled(ms)); }

// One rank is always the slow one.

template <int slow, int slow_ms, int other_ms>
void static_imbalance(int /*step*/) {
  compute_forces(share(rank == slow, slow_ms, other_ms, ranks));
  sum_up();
}

void graded_imbalance(int /*step*/) {
  move_particles(25);
  compute_forces(15 + 10 * (is_cured ? (ranks - 1) / 2.0 : rank));
  MPI_Barrier(MPI_COMM_WORLD);
}

/// After the cure, rank 0 is nearly as slow as rank 2 was.
void hidden_imbalance(int /*step*/) {
  compute_forces(share(rank == 2, 70, 30, ranks));
  if (rank == 0) write_log(22);
  sum_up();
}

[[gnu::noinline]] void exchange_in_chain() {
  double edge = 0;
  for (const int direction : {1, -1}) {
    MPI_Sendrecv_replace(&edge, 1, MPI_DOUBLE, in_chain(rank + direction), 0,
                         in_chain(rank - direction), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// Only rank 1 waits for rank 0 itself.
void imbalance_in_chain(int /*step*/) {
  compute_forces(share(rank == 0, 70, 40, ranks));
  exchange_in_chain();
}

void imbalance_in_ring(int /*step*/) {
  compute_forces(share(rank == 3, 65, 45, ranks));
  exchange_in_ring();
}

/// Ranks 2 and 3 share their work badly. Ranks 0 and 1 have other work, which may hide that.
template <int other_pair_ms>
void imbalance_in_pair(int step) {
  static MPI_Comm pair = MPI_COMM_NULL;
  if (step == 0) MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &pair);
  if (rank < 2) {
    solve_field(other_pair_ms);
  } else {
    compute_forces(share(rank == 3, 80, 40, 2));
  }
  sum_up(pair);
}

// Over the whole run, all ranks have the same work.

template <int slow_ms, int other_ms>
void rotating_imbalance(int step) {
  move_particles(share(rank == step % ranks, slow_ms, other_ms, ranks));
  sum_up();
}

void wandering_imbalance(int step) {
  constexpr std::array slow{2, 0, 0, 3, 1, 2, 3, 3, 1, 0, 2, 2, 1, 3, 0, 1, 1, 0, 3, 2};
  solve_field(20);
  move_particles(share(rank == slow.at(step), 44, 24, ranks));
  MPI_Barrier(MPI_COMM_WORLD);
}

void drifting_imbalance(int step) {
  move_particles(share(rank == step / 5, 75, 35, ranks));
  exchange_in_ring();
}

template <int more_ms, int less_ms>
void opposite_phases(int /*step*/) {
  const bool is_low = rank < ranks / 2;
  move_particles(share(is_low, more_ms, less_ms, 2));
  sum_up();
  solve_field(share(!is_low, more_ms, less_ms, 2));
  sum_up();
}

// Rank 0 does what all could share.

template <int serial_ms>
void serial_before_broadcast(int /*step*/) {
  std::vector<double> input(ranks);
  if (is_cured || rank == 0) read_input(share(true, serial_ms, 0, ranks));
  if (is_cured) {
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DOUBLE, input.data(), 1, MPI_DOUBLE, MPI_COMM_WORLD);
  } else {
    MPI_Bcast(input.data(), ranks, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  }
  compute_forces(40);
  sum_up();
}

void serial_between_gather_and_scatter(int /*step*/) {
  std::vector<double> all(ranks);
  double own = 0;
  compute_forces(40);
  MPI_Gather(&own, 1, MPI_DOUBLE, all.data(), 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  if (is_cured || rank == 0) update_table(share(true, 24, 0, ranks));
  MPI_Scatter(all.data(), 1, MPI_DOUBLE, &own, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

// One call could do the work of thousands.

[[gnu::noinline]] void sum_bins(int count) {
  std::vector<double> bins(count);
  const int at_once = is_cured ? count : 1;
  for (int bin = 0; bin < count; bin += at_once)
    MPI_Allreduce(MPI_IN_PLACE, &bins[bin], at_once, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

[[gnu::noinline]] void share_counts(int count) {
  std::vector<int> counts(static_cast<std::size_t>(count) * ranks);
  const int at_once = is_cured ? count : 1;
  for (int done = 0; done < count; done += at_once)
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, counts.data(), at_once, MPI_INT, MPI_COMM_WORLD);
}

template <void (*collectives)(int), int count>
void tiny_collectives(int /*step*/) {
  compute_forces(40);
  collectives(scaled_count(count));
}

template <int computing_ms, int sleeping_ms>
void ranks_on_one_core(int step) {
  if (step == 0) bind_to_core(rank);
  integrate(computing_ms);
  sum_up();
  if (sleeping_ms > 0) write_log(sleeping_ms);
}

// Each rank has two threads.

void hybrid_slow_rank(int /*step*/) {
#pragma omp parallel num_threads(2)
  compute_forces(share(rank == 1, 75, 35, ranks));
  sum_up();
}

void hybrid_slow_thread(int /*step*/) {
#pragma omp parallel num_threads(2)
  compute_forces(rank == 1 ? share(omp_get_thread_num() == 1, 75, 15, 2) : 45);
  sum_up();
}

void hybrid_serial_code(int /*step*/) {
#pragma omp parallel num_threads(2)
  {
    compute_forces(30);
    if (is_cured) update_table(20);
  }
  if (!is_cured) update_table(40);
  exchange_in_ring();
}

void hybrid_critical(int /*step*/) {
#pragma omp parallel num_threads(2)
  {
    compute_forces(20);
    if (is_cured) update_table(25);
#pragma omp critical
    if (!is_cured) update_table(25);
  }
  sum_up();
}

void healthy_hybrid(int /*step*/) {
#pragma omp parallel for num_threads(2)
  for (int block = 0; block < 4; ++block) compute_forces(30);
  exchange_in_ring();
  sum_up();
}

/// As conjugate gradients: a product with a halo, and two dot products.
void healthy_solver(int /*step*/) {
  exchange_in_chain();
  solve_field(20);
  sum_up();
  update_table(10);
  sum_up();
}

}  // namespace

int main(int argc, char** argv) {
  return play_on_ranks({{"static-strong", {static_imbalance<2, 80, 40>}},
                        {"static-mild", {static_imbalance<1, 60, 48>}},
                        {"static-graded", {graded_imbalance}},
                        {"static-hidden", {hidden_imbalance}},
                        {"static-chain", {imbalance_in_chain}},
                        {"static-ring", {imbalance_in_ring}},
                        {"static-pair", {imbalance_in_pair<60>}},
                        {"static-pair-hidden", {imbalance_in_pair<72>}},
                        {"moving-strong", {rotating_imbalance<80, 20>}},
                        {"moving-mild", {wandering_imbalance}},
                        {"moving-ring", {drifting_imbalance}},
                        {"phases-strong", {opposite_phases<40, 10>}},
                        {"phases-mild", {opposite_phases<34, 24>}},
                        {"root-strong", {serial_before_broadcast<40>}},
                        {"root-mild", {serial_before_broadcast<12>}},
                        {"root-gather", {serial_between_gather_and_scatter}},
                        {"tiny-allreduces", {tiny_collectives<sum_bins, 8000>}},
                        {"tiny-allgathers", {tiny_collectives<share_counts, 3000>}},
                        {"core-ranks", {ranks_on_one_core<35, 0>}},
                        {"core-ranks-mild", {ranks_on_one_core<15, 35>}},
                        {"hybrid-rank", {hybrid_slow_rank}},
                        {"hybrid-thread", {hybrid_slow_thread}},
                        {"hybrid-serial", {hybrid_serial_code}},
                        {"hybrid-critical", {hybrid_critical}},
                        {"healthy-hybrid", {healthy_hybrid}},
                        {"healthy-solver", {healthy_solver, 40}}},
                       argc, argv);
}
