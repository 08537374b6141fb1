// Counting messages, and numbering them for the trace.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "sources/mpi/peers.hpp"

namespace sonde::mpi {

/// Until the program calls MPI_Cancel, no status need be asked. Any thread sets and reads it.
inline core::Relaxed<bool> has_cancelled;

[[gnu::noinline]] inline std::uint64_t count_envelope(MetricId use, int peer, int tag, int step) {
  constexpr std::size_t most_envelopes = 250'000;
  // Counts by peer, direction and tag. All threads share them, under TableLock.
  static auto& envelopes = *new std::unordered_map<std::uint64_t, std::uint64_t>;
  const std::uint64_t key =
      (std::uint64_t{2} * peer + (use == "sent" ? 1 : 0)) << 32U | static_cast<unsigned>(tag);
  const TableLock lock;
  if (envelopes.size() >= most_envelopes && !envelopes.contains(key)) return 0;
  return envelopes[key] += step;
}

/// MPI keeps the order of the messages between two ranks with one tag, so numbering them at both
/// ends pairs them without a word being exchanged. A `step` of -1 takes the last number back.
inline std::uint64_t next_link(MetricId use, int peer, int tag, int step = 1) {
  if (peer < 0 || !core::recorder().wants(model::feature::events)) return 0;
  return count_envelope(use, peer, tag, step);
}

inline std::uint64_t bytes_in(const MPI_Status& status) {
#ifdef OPEN_MPI
  return status._ucount;  // MPI_Get_count would check its arguments, and divide
#else
  int count = 0;
  PMPI_Get_count(&status, MPI_BYTE, &count);
  MPI_Count large = count;
  if (count == MPI_UNDEFINED) PMPI_Get_elements_x(&status, MPI_BYTE, &large);
  return static_cast<std::uint64_t>(large);
#endif
}

/// Adds one to a note of the reports, if the call has a row.
[[gnu::cold]] inline void omit(Row row, std::string_view what) {
  if (row != nullptr) core::recorder().omit(model::feature::mpi, what, 1);
}

/// A send, a receive or a read that has been asked for, or a persistent collective. It has no
/// defaults, so that room for it is free.
struct Transfer {
  MetricId use;
  bool is_active;       ///< a receive or a read that has begun and not ended
  bool ignores_status;  ///< a receive that counts with the source, tag and bytes below
  Peers peers;
  int rank;
  int tag;
  std::uint64_t bytes;
  std::uint64_t link;        ///< of a receive that names its source and tag
  std::uint64_t kept_after;  ///< the number of the last OpenCall that began before it was kept

  static Transfer with_peer(MetricId use, int rank, int tag, MPI_Comm comm,
                            std::uint64_t bytes = 0) {
    return {use, false, false, Peers::of(comm), rank, tag, bytes, 0, 0};
  }
  static Transfer without_peer(MetricId use, std::uint64_t bytes) {
    return {use, false, false, {}, 0, 0, bytes, 0, 0};
  }

  /// Counts a send or a collective. A receive takes its place in the order of messages.
  void begin(Row row) {
    if (rank == MPI_PROC_NULL) return;
    if (use == "collective") return count(row, use, bytes);
    if (use == "sent") {
      const int peer = peers.world_rank(rank);
      return count(row, use, core::Message{peer, tag, bytes, next_link(use, peer, tag)});
    }
    is_active = true;
    const bool has_wildcard = rank == MPI_ANY_SOURCE || tag == MPI_ANY_TAG;
    link = has_wildcard ? 0 : next_link(use, peers.world_rank(rank), tag);
  }

  /// Counts what an active receive or read got.
  void end(Row row, const MPI_Status& status) {
    if (!std::exchange(is_active, false)) return;
    if (use == "read") return count(row, use, bytes_in(status));
    if (ignores_status) {
      const int peer = rank == MPI_ANY_SOURCE ? -1 : peers.world_rank(rank);
      return count(row, use, core::Message{peer, std::max(tag, 0), bytes, link});
    }
    int is_cancelled = 0;
    if (has_cancelled.get()) PMPI_Test_cancelled(&status, &is_cancelled);
    if (is_cancelled != 0) {
      if (link != 0) next_link(use, peers.world_rank(rank), tag, -1);
      return;
    }
    const int peer = peers.world_rank(status.MPI_SOURCE);
    if (link == 0) link = next_link(use, peer, status.MPI_TAG);
    count(row, use, core::Message{peer, status.MPI_TAG, bytes_in(status), link});
  }
};

}  // namespace sonde::mpi
