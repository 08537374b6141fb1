// Planted waits that come from when ranks send and receive; see waits.hpp.
#include <vector>

#include "tests/programs/waits_mpi.hpp"

namespace {

[[gnu::noinline]] void update_cells(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void pack_edge(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void write_log(double ms) { sleep_for(scaled(ms)); }
[[gnu::noinline]] void render_tile(double ms) { sleep_for(scaled(ms)); }

// A rank needs nothing of its neighbour's work, and waits for it all the same.

enum class Way { blocking, test, probe };

[[gnu::noinline]] void send_edge(int to) {
  const double edge = 0;
  MPI_Send(&edge, 1, MPI_DOUBLE, to, 0, MPI_COMM_WORLD);
}

[[gnu::noinline]] void receive_edge(int from, Way way = Way::blocking) {
  double edge = 0;
  int has_come = 0;
  if (way == Way::test) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&edge, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, &request);
    while (has_come == 0) MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
    return;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
  }
  while (way == Way::probe && has_come == 0)
    MPI_Iprobe(from, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
  MPI_Recv(&edge, 1, MPI_DOUBLE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/// The cure sends before the work that is in the chain.
template <Way way, int chained_ms, int free_ms>
void chain(int /*step*/) {
  if (is_cured) send_edge(in_chain(rank + 1));
  receive_edge(in_chain(rank - 1), way);
  update_cells(chained_ms);
  if (!is_cured) send_edge(in_chain(rank + 1));
  if (free_ms > 0) render_tile(free_ms);
  MPI_Barrier(MPI_COMM_WORLD);
}

/// Rank 1 sends to rank 0 after its work, and not before. The other ranks may hide that.
template <int others_ms>
void late_sender(int /*step*/) {
  if (rank == 0) receive_edge(1);
  if (rank == 1 && is_cured) send_edge(0);
  if (rank < 2) update_cells(40);
  if (rank == 1 && !is_cured) send_edge(0);
  if (rank >= 2) render_tile(others_ms);
  MPI_Barrier(MPI_COMM_WORLD);
}

// A send cannot end before its receive is posted, because it is large or synchronous.

std::vector<char> block(std::size_t{1} << 20U);

[[gnu::noinline]] void send_block(int to, bool is_synchronous) {
  if (is_synchronous) {
    MPI_Ssend(block.data(), 8, MPI_CHAR, to, 0, MPI_COMM_WORLD);
  } else {
    MPI_Send(block.data(), static_cast<int>(block.size()), MPI_CHAR, to, 0, MPI_COMM_WORLD);
  }
}

[[gnu::noinline]] void receive_block(int from) {
  MPI_Recv(block.data(), static_cast<int>(block.size()), MPI_CHAR, from, 0, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
}

/// Rank 1 receives from rank 0 after a part of its 40 ms of work. The other ranks may hide that.
template <bool is_synchronous, int late_ms, int others_ms>
void late_receiver(int /*step*/) {
  if (rank == 0) {
    send_block(1, is_synchronous);
    update_cells(40);
  } else if (rank == 1) {
    if (is_cured) receive_block(0);
    update_cells(late_ms);
    if (!is_cured) receive_block(0);
    if (late_ms < 40) update_cells(40 - late_ms);
  } else {
    render_tile(others_ms);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

// Programs with nothing to cure.

/// Rank 0 hands out tiles of different sizes, and otherwise waits.
void farm(int /*step*/) {
  constexpr int tiles = 400;
  int tile = 0;
  if (rank == 0) {
    for (int next = 0; next < tiles + ranks - 1; ++next) {
      MPI_Status status;
      MPI_Recv(&tile, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
      MPI_Send(&next, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
    return;
  }
  while (true) {
    MPI_Sendrecv_replace(&tile, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (tile >= tiles) return;
    render_tile(6 + tile * 7 % 9);
  }
}

void halo(int /*step*/) {
  pack_edge(5);
  exchange_in_ring();
  update_cells(55);
}

void pipeline(int /*step*/) {
  receive_edge(in_chain(rank - 1));
  if (rank + 1 < ranks) {
    update_cells(4);
  } else {
    write_log(4);
  }
  send_edge(in_chain(rank + 1));
}

void overlap(int /*step*/) {
  {
    Halo exchange;
    for (int slab = 0; slab < 5; ++slab) {
      update_cells(10);
      exchange.make_progress();
    }
  }
  pack_edge(10);
}

}  // namespace

int main(int argc, char** argv) {
  return play_on_ranks({{"chain-strong", {chain<Way::blocking, 20, 0>}},
                        {"chain-mild", {chain<Way::blocking, 5, 45>}},
                        {"chain-test", {chain<Way::test, 15, 15>}},
                        {"chain-iprobe", {chain<Way::probe, 15, 15>}},
                        {"sender-late", {late_sender<40>}},
                        {"sender-hidden", {late_sender<70>}},
                        {"receiver-large", {late_receiver<false, 40, 40>}},
                        {"receiver-synchronous", {late_receiver<true, 15, 40>}},
                        {"receiver-hidden", {late_receiver<false, 40, 70>}},
                        {"healthy-farm", {farm, 1}},
                        {"healthy-halo", {halo}},
                        {"healthy-pipeline", {pipeline, 400}},
                        {"healthy-overlap", {overlap}}},
                       argc, argv);
}
