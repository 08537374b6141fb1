// The sizes of collectives, from their arguments. A collective's size is what this rank puts in;
// for a broadcast or a scatter, what it gets. Between two groups, `root` is negative in the root's
// own, where only a broadcast's root has such a share.
#pragma once

#include "sources/mpi/requests.hpp"

namespace sonde::mpi {

template <const auto& size>
constexpr auto count_collective =
    [](Row row, auto... arguments) { count(row, "collective", size(arguments...)); };

/// A persistent collective counts whenever it is started.
template <const auto& size>
constexpr auto prepare_collective = [](Row, auto... arguments) {
  keep_request(*last_of(arguments...), Transfer::without_peer("collective", size(arguments...)));
};

/// Counts and datatypes come one for all ranks, or in an array.
template <class T>
T part_for(int /*rank*/, T one) {
  return one;
}
template <class T>
T part_for(int rank, const T* each) {
  return each[rank];
}

std::uint64_t bytes_for(int ranks, auto counts, auto types) {
  if constexpr (std::is_integral_v<decltype(counts)>) {
    return bytes_of(std::int64_t{ranks} * counts, types);
  } else {
    std::uint64_t bytes = 0;
    for (int rank = 0; rank < ranks; ++rank) bytes += bytes_of(counts[rank], part_for(rank, types));
    return bytes;
  }
}

constexpr auto no_data = [](auto...) { return std::uint64_t{0}; };

constexpr auto broadcast = [](void*, MPI_Count count, MPI_Datatype type, int root, auto...) {
  return root == MPI_PROC_NULL ? 0 : bytes_of(count, type);
};

constexpr auto reduction = [](const void*, void*, MPI_Count count, MPI_Datatype type, auto...) {
  return bytes_of(count, type);
};

constexpr auto rooted_reduction = [](const void*, void*, MPI_Count count, MPI_Datatype type, MPI_Op,
                                     int root,
                                     auto...) { return root < 0 ? 0 : bytes_of(count, type); };

/// Between two groups too, the counts are for this rank's own group.
constexpr auto scattered_reduction = [](const void*, void*, auto counts, MPI_Datatype type, MPI_Op,
                                        MPI_Comm comm,
                                        auto...) { return bytes_for(size_of(comm), counts, type); };

constexpr auto all_gather = [](const void* own, MPI_Count count, MPI_Datatype type, const void*,
                               auto counts, MPI_Datatype all_type, MPI_Comm comm, auto...) {
  return own == MPI_IN_PLACE ? bytes_of(part_for(rank_in(comm), counts), all_type)
                             : bytes_of(count, type);
};

constexpr auto gather = [](const void* own, MPI_Count count, MPI_Datatype type, const void* all,
                           auto counts, MPI_Datatype all_type, int root, MPI_Comm comm, auto...) {
  return root < 0 ? 0 : all_gather(own, count, type, all, counts, all_type, comm);
};

/// The rank's block counts once, however many neighbours get it, and not at all if none does.
constexpr auto neighbour_gather = [](const void*, MPI_Count count, MPI_Datatype type, const void*,
                                     auto, MPI_Datatype, MPI_Comm comm, auto...) {
  return blocks_for_neighbours(comm).empty() ? 0 : bytes_of(count, type);
};

/// For the variant of a gather that has displacements.
template <const auto& size>
constexpr auto varying = [](const void* own, MPI_Count count, MPI_Datatype type, void* all,
                            auto counts, auto,
                            auto... rest) { return size(own, count, type, all, counts, rest...); };

constexpr auto scatter = [](const void* all, auto counts, MPI_Datatype all_type, void* own,
                            MPI_Count count, MPI_Datatype type, auto... rest) {
  return gather(own, count, type, all, counts, all_type, rest...);
};

constexpr auto scatter_varying = [](const void* all, auto counts, auto, auto... rest) {
  return scatter(all, counts, rest...);
};

constexpr auto all_to_all = [](const void* out, auto out_counts, auto out_types, void*,
                               auto in_counts, auto in_types, MPI_Comm comm, auto...) {
  int is_inter = 0;
  if (comm != MPI_COMM_WORLD) PMPI_Comm_test_inter(comm, &is_inter);
  int ranks = 0;
  (is_inter != 0 ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &ranks);
  return out == MPI_IN_PLACE ? bytes_for(ranks, in_counts, in_types)
                             : bytes_for(ranks, out_counts, out_types);
};

constexpr auto to_neighbours = [](const void*, auto counts, auto types, void*, auto, auto,
                                  MPI_Comm comm, auto...) {
  const std::vector<int>& blocks = blocks_for_neighbours(comm);
  if constexpr (std::is_integral_v<decltype(counts)>) {
    return bytes_for(static_cast<int>(blocks.size()), counts, types);
  } else {
    std::uint64_t bytes = 0;
    for (const int block : blocks) bytes += bytes_of(counts[block], part_for(block, types));
    return bytes;
  }
};

/// For the variants of an all-to-all that have displacements.
template <const auto& size>
constexpr auto displaced =
    [](const void* out, auto out_counts, auto, auto out_types, void* in, auto in_counts, auto,
       auto... rest) { return size(out, out_counts, out_types, in, in_counts, rest...); };

}  // namespace sonde::mpi
