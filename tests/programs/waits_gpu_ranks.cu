// Planted faults in ranks that each drive a GPU, with their cures. See waits.hpp.
#include "tests/programs/waits_gpu.cuh"
#include "tests/programs/waits_mpi.hpp"

namespace {

[[gnu::noinline]] void exchange_halo(std::size_t bytes, cudaStream_t stream) {
  char* const ghosts = gpu().pinned + bytes;
  cudaMemcpyAsync(gpu().pinned, gpu().device, bytes, down, stream);
  cudaStreamSynchronize(stream);
  MPI_Sendrecv(gpu().pinned, static_cast<int>(bytes), MPI_BYTE, rank ^ 1, 0, ghosts,
               static_cast<int>(bytes), MPI_BYTE, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  cudaMemcpyAsync(gpu().device, ghosts, bytes, up, stream);
}

template <int megabytes, int kernel_ms, bool always_overlaps = false>
[[gnu::noinline]] void sweep_and_exchange(int /*step*/) {
  const auto [interior, halo, unused] = gpu().streams;
  launch(kernel_ms, interior);
  exchange_halo(megabytes * mega, is_cured || always_overlaps ? halo : interior);
  cudaDeviceSynchronize();
}

[[gnu::noinline]] void uneven_kernels(int /*step*/) {
  launch(share(rank == 1, 18, 2, ranks));
  cudaDeviceSynchronize();
  sum_up();
}

[[gnu::noinline]] void uneven_hosts(int /*step*/) {
  prepare_input(share(rank == 1, 12, 2, ranks));
  launch(0.1);
  cudaDeviceSynchronize();
  sum_up();
}

}  // namespace

int main(int argc, char** argv) {
  const Cases cases{{"gpu-halo", {sweep_and_exchange<16, 10>, 40}},
                    {"gpu-halo-long", {sweep_and_exchange<16, 2>, 60}},
                    {"gpu-uneven-kernels", {uneven_kernels, 25}},
                    {"gpu-uneven-hosts", {uneven_hosts, 30}},
                    {"healthy-gpu-halo", {sweep_and_exchange<8, 10, true>, 40}}};
  if (chosen_case(cases, argc, argv) == nullptr) return 2;
  return play_on_ranks(cases, argc, argv,
                       [] {
                         gpu();
                         cudaDeviceSynchronize();
                         MPI_Barrier(MPI_COMM_WORLD);
                       }) |
         check_gpu();
}
