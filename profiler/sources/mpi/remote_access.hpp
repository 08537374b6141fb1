// The actions of calls.inc for access to windows and files, which counts on the rank that calls.
#pragma once

#include "sources/mpi/requests.hpp"

namespace sonde::mpi {

inline void count_transfer(Row row, MetricId use, MPI_Count count, MPI_Datatype type, int rank,
                           MPI_Win window) {
  if (rank == MPI_PROC_NULL || row == nullptr) return;
  core::recorder().count(row, use,
                         {Peers::of_window(window).world_rank(rank), -1, bytes_of(count, type)});
}

template <MetricId use>
constexpr auto one_sided =
    [](Row row, const void*, MPI_Count count, MPI_Datatype type, int rank, auto... rest) {
      count_transfer(row, use, count, type, rank, last_handle(rest...));
    };

constexpr auto get_and_accumulate = [](Row row, const void*, MPI_Count count, MPI_Datatype type,
                                       void*, MPI_Count result_count, MPI_Datatype result_type,
                                       int rank, MPI_Aint, MPI_Count, MPI_Datatype,
                                       MPI_Op operation, MPI_Win window, auto...) {
  if (operation != MPI_NO_OP) count_transfer(row, "sent", count, type, rank, window);
  count_transfer(row, "received", result_count, result_type, rank, window);
};

constexpr auto fetch_and_operate = [](Row row, const void* out, void* in, MPI_Datatype type,
                                      int rank, MPI_Aint place, MPI_Op operation, MPI_Win window) {
  get_and_accumulate(row, out, 1, type, in, 1, type, rank, place, 1, type, operation, window);
};

constexpr auto compare_and_swap = [](Row row, const void*, const void*, void*, MPI_Datatype type,
                                     int rank, MPI_Aint, MPI_Win window) {
  count_transfer(row, "sent", 2, type, rank, window);
  count_transfer(row, "received", 1, type, rank, window);
};

/// A write counts the bytes that it was given. A read counts the bytes that it got, in the call
/// that completes it.
constexpr auto write_file = [](Row row, MPI_File, const void*, MPI_Count items, MPI_Datatype type,
                               auto...) { count(row, "written", bytes_of(items, type)); };

constexpr auto write_file_at = [](Row row, MPI_File file, MPI_Offset, auto... rest) {
  write_file(row, file, rest...);
};

constexpr auto read_file = [](Row row, auto... arguments) {
  count(row, "read", bytes_in(*last_of(arguments...)));
};

constexpr auto post_read = [](Row, auto... arguments) {
  Transfer transfer = Transfer::without_peer("read", 0);
  transfer.is_active = true;
  remember(*last_of(arguments...), transfer);
};

}  // namespace sonde::mpi
