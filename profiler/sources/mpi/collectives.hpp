// The sizes and events of collectives, from their arguments. A collective's size is what this rank
// puts in; for a broadcast or a scatter, what it gets. Between two groups, `root` is negative in
// the root's own, where only a broadcast's root has such a share.
#pragma once

#include "sources/mpi/requests.hpp"

namespace sonde::mpi {

template <const auto& size>
constexpr auto count_collective =
    [](Row row, auto... arguments) { count(row, "collective", size(arguments...)); };

constexpr bool has_root(Join join) { return join == Join::from_root || join == Join::to_root; }

/// The root of a call that has `after` arguments after its communicator, or 0.
template <Join join, std::size_t after>
int root_in([[maybe_unused]] auto... arguments) {
  if constexpr (has_root(join)) return from_end<after + 1>(arguments...);
  return 0;
}

/// The `peer` of a collective's event.
inline int peer_in(MPI_Comm comm, const Communicator& members, Join join, int root) {
  if (members.is_inter) return 0;
  if (join == Join::prefix) return rank_in(comm);
  return has_root(join) ? Peers::of(comm).world_rank(root) : 0;
}

inline model::Event next_collective(Communicator& members, Join join) {
  return {.kind = EventKind::collective,
          .link = ++members.collectives,
          .communicator = members.id,
          .join = members.is_inter ? Join::neighbours : join};
}

/// `request` is null for a blocking call.
[[gnu::noinline]] inline void trace_collective(Row row, MPI_Comm comm, Join join, int root,
                                               std::uint64_t bytes, const MPI_Request* request) {
  Communicator* members = numbered(comm);
  if (members == nullptr || members->is_alone) return;
  model::Event event = next_collective(*members, join);
  if (root == MPI_PROC_NULL) return;
  event.peer = peer_in(comm, *members, join, root);
  event.bytes = bytes;
  if (request == nullptr) return trace(row, event);
  Transfer transfer = Transfer::without_peer("collective", bytes);
  transfer.is_active = true;
  transfer.request = event.request = numbers.next_request();
  trace(row, event);
  await(row, *request, transfer, comm);
}

namespace traced {

template <const auto& size, Join join>
constexpr auto count_collective = [](Row row, auto... arguments) {
  const std::uint64_t bytes = size(arguments...);
  count(row, "collective", bytes);
  if constexpr (std::is_same_v<decltype(last_of(arguments...)), MPI_Request*>) {
    trace_collective(row, from_end<1>(arguments...), join, root_in<join, 1>(arguments...), bytes,
                     last_of(arguments...));
  } else {
    trace_collective(row, last_of(arguments...), join, root_in<join, 0>(arguments...), bytes,
                     nullptr);
  }
};

}  // namespace traced

/// Ranks may start their persistent collectives in different orders, so in a trace each has a
/// communicator of its own.
[[gnu::noinline]] inline Transfer prepared_collective(MPI_Comm comm, Join join, int root,
                                                      std::uint64_t bytes) {
  Transfer transfer = Transfer::without_peer("collective", bytes);
  Communicator& members = Communicators::of(comm);
  transfer.communicator = members.next_child();
  transfer.is_numbered = numbered(comm) != nullptr && !members.is_alone && root != MPI_PROC_NULL;
  transfer.join = members.is_inter ? Join::neighbours : join;
  // A root outside the job must not pass for MPI_PROC_NULL.
  transfer.rank = std::max(peer_in(comm, members, join, root), 0);
  return transfer;
}

/// A persistent collective counts whenever it is started.
template <const auto& size, Join join>
constexpr auto prepare_collective = [](Row, auto... arguments) {
  keep_request(*last_of(arguments...),
               prepared_collective(from_end<2>(arguments...), join, root_in<join, 2>(arguments...),
                                   size(arguments...)));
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

constexpr auto scan = [](auto... arguments) { return reduction(arguments...); };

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

template <const auto& size, const auto&... others>
constexpr bool is_among = (std::is_same_v<decltype(size), decltype(others)> || ...);

/// Who needs whom in the collectives that have a function for their size.
template <const auto& size>
constexpr Join join_of = [] {
  if (is_among<size, broadcast, scatter, scatter_varying>) return Join::from_root;
  if (is_among<size, rooted_reduction, gather, varying<gather>>) return Join::to_root;
  if (is_among<size, neighbour_gather, varying<neighbour_gather>, to_neighbours,
               displaced<to_neighbours>>)
    return Join::neighbours;
  return is_among<size, scan> ? Join::prefix : Join::all;
}();

}  // namespace sonde::mpi
