// The actions of calls.inc for collectives. A collective's size is what this rank puts in; for a
// broadcast or a scatter, what it gets.
#pragma once

#include "sources/mpi/peers.hpp"

namespace sonde::mpi {

/// Between two groups most arguments may mean nothing, so such a collective has no size.
void count_collective(Row row, MPI_Comm comm, auto bytes) {
  int is_inter = 0;
  if (comm != MPI_COMM_WORLD) PMPI_Comm_test_inter(comm, &is_inter);
  core::host().count(row, Use::collective, is_inter != 0 ? std::uint64_t{0} : bytes());
}

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

enum class Audience { all, neighbours };

inline int size_of(Audience audience, MPI_Comm comm) {
  int size = 0;
  int topology = MPI_UNDEFINED;
  if (audience == Audience::neighbours) PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &size);
    size *= 2;
  } else if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, rank_in(comm), &size);
  } else if (topology == MPI_DIST_GRAPH) {
    int sources = 0;
    int is_weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &sources, &size, &is_weighted);
  } else {
    PMPI_Comm_size(comm, &size);
  }
  return size;
}

/// Counts and datatypes come one for all ranks, or in an array.
template <class T>
T part_for(int /*rank*/, T one) {
  return one;
}
template <class T>
T part_for(int rank, const T* each) {
  return each[rank];
}

template <class Counts, class Types>
std::uint64_t bytes_for(int ranks, Counts counts, Types types) {
  if constexpr (std::is_integral_v<Counts>) {
    return bytes_of(std::int64_t{ranks} * counts, types);
  } else {
    std::uint64_t bytes = 0;
    for (int rank = 0; rank < ranks; ++rank) bytes += bytes_of(counts[rank], part_for(rank, types));
    return bytes;
  }
}

constexpr auto no_data = [](Row row, auto...) {
  core::host().count(row, Use::collective, std::uint64_t{0});
};

constexpr auto broadcast = [](Row row, void*, MPI_Count count, MPI_Datatype type, auto... rest) {
  count_collective(row, last_handle(rest...), [&] { return bytes_of(count, type); });
};

constexpr auto reduction = [](Row row, const void*, void* out, MPI_Count count, MPI_Datatype type,
                              auto... rest) { broadcast(row, out, count, type, rest...); };

constexpr auto scattered_reduction = [](Row row, const void*, void*, auto counts, MPI_Datatype type,
                                        auto... rest) {
  MPI_Comm comm = last_handle(rest...);
  count_collective(row, comm,
                   [&] { return bytes_for(size_of(Audience::all, comm), counts, type); });
};

constexpr auto gather = [](Row row, const void* own, MPI_Count count, MPI_Datatype type,
                           const void*, auto counts, MPI_Datatype all_type, auto... rest) {
  MPI_Comm comm = last_handle(rest...);
  count_collective(row, comm, [&] {
    return own == MPI_IN_PLACE ? bytes_of(part_for(rank_in(comm), counts), all_type)
                               : bytes_of(count, type);
  });
};

constexpr auto gather_varying = [](Row row, const void* own, MPI_Count count, MPI_Datatype type,
                                   void* all, auto counts, auto, auto... rest) {
  gather(row, own, count, type, all, counts, rest...);
};

constexpr auto scatter = [](Row row, const void* all, auto counts, MPI_Datatype all_type, void* own,
                            MPI_Count count, MPI_Datatype type, auto... rest) {
  gather(row, own, count, type, all, counts, all_type, rest...);
};

constexpr auto scatter_varying = [](Row row, const void* all, auto counts, auto, auto... rest) {
  scatter(row, all, counts, rest...);
};

template <Audience audience>
constexpr auto all_to_all = [](Row row, const void* out, auto out_counts, auto out_types, void*,
                               auto in_counts, auto in_types, auto... rest) {
  MPI_Comm comm = last_handle(rest...);
  count_collective(row, comm, [&] {
    const int ranks = size_of(audience, comm);
    return out == MPI_IN_PLACE ? bytes_for(ranks, in_counts, in_types)
                               : bytes_for(ranks, out_counts, out_types);
  });
};

template <Audience audience>
constexpr auto all_to_all_varying = [](Row row, const void* out, auto out_counts, auto,
                                       auto out_types, void* in, auto in_counts, auto,
                                       auto... rest) {
  all_to_all<audience>(row, out, out_counts, out_types, in, in_counts, rest...);
};

}  // namespace sonde::mpi
