// Counting messages, and adding them to the trace.
#pragma once

#include "sources/mpi/communicators.hpp"

namespace sonde::mpi {

/// Until the program calls MPI_Cancel, no status need be asked. Any thread sets and reads it.
inline core::Relaxed<bool> has_cancelled;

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

inline bool is_cancelled(const MPI_Status& status) {
  int answer = 0;
  if (has_cancelled.get()) PMPI_Test_cancelled(&status, &answer);
  return answer != 0;
}

constexpr Join join_of_receive(int from) {
  return from == MPI_ANY_SOURCE ? Join::any_source : Join::none;
}

/// A send, a receive, a read or a collective that has been asked for. It has no defaults, so that
/// room for it is free.
struct Transfer {
  MetricId use;
  bool is_active;       ///< it has begun, and its end is awaited
  bool ignores_status;  ///< a receive that counts with the source, tag and bytes below
  bool is_numbered;     ///< `communicator` is known
  Join join;
  Peers peers;
  int rank;  ///< of a collective, the `peer` of its event
  int tag;   ///< of a persistent collective, how often it has been traced
  std::uint64_t bytes;
  std::uint64_t communicator;
  std::uint64_t request;     ///< as in the trace, or 0 if its beginning is not there
  std::uint64_t kept_after;  ///< the number of the last OpenCall that began before it was kept

  static Transfer with_peer(MetricId use, int rank, int tag, MPI_Comm comm,
                            std::uint64_t bytes = 0) {
    return {use, false, false, false, Join::none, Peers::of(comm), rank, tag, bytes, 0, 0, 0};
  }
  static Transfer without_peer(MetricId use, std::uint64_t bytes) {
    return {use, false, false, false, Join::none, {}, 0, 0, bytes, 0, 0, 0};
  }

  /// Readies a message for the trace.
  Transfer& identify(MPI_Comm comm, Join how) {
    const Communicator* known = numbered(comm);
    is_numbered = known != nullptr && rank != MPI_PROC_NULL;
    communicator = is_numbered ? known->id : 0;
    join = how;
    return *this;
  }

  /// Counts a send or a collective, without numbering it.
  [[gnu::always_inline]] void begin(Row row) {
    if (rank == MPI_PROC_NULL) return;
    if (use == "collective") return count(row, use, bytes);
    if (use == "sent") return count(row, use, core::Message{peers.world_rank(rank), tag, bytes});
    is_active = true;
  }

  /// In place of begin(), for a nonblocking call while events are wanted.
  [[gnu::noinline]] void post(Row row) {
    if (!is_numbered) return begin(row);
    is_active = true;
    request = numbers.next_request();
    if (use == "sent") return send(row);
    if (use == "collective") {
      count(row, use, bytes);
      const std::uint64_t number = std::uint64_t{static_cast<unsigned>(tag)} + 1;
      tag = static_cast<int>(number);
      return trace(
          row, {0, EventKind::collective, 0, rank, 0, bytes, number, communicator, request, join});
    }
    const Envelope asked = envelope();
    if (!has_wildcard()) numbers.reserve(asked, request);
    trace(row, {0, EventKind::post, 0, asked.peer, std::max(tag, -1), 0, 0, communicator, request,
                join});
  }

  /// In place of begin(), for a blocking send while events are wanted.
  void send(Row row) const {
    if (rank == MPI_PROC_NULL) return;
    const int peer = peers.world_rank(rank);
    const std::uint64_t link = is_numbered ? numbers.next({communicator, peer, tag, true}) : 0;
    count(row, use, core::Message{peer, tag, bytes, link, communicator, request, join});
  }

  /// In place of begin() and end(), for a blocking receive while events are wanted.
  void receive(Row row, const MPI_Status& status) const {
    if (rank == MPI_PROC_NULL) return;
    const Envelope got = envelope(status);
    count_received(row, got, bytes_in(status), is_numbered ? numbers.next(got) : 0);
  }

  /// Counts what an active receive or read got.
  [[gnu::always_inline]] void end(Row row, const MPI_Status& status) {
    if (!std::exchange(is_active, false)) return;
    if (request != 0) return complete(row, status);
    end_untraced(row, status);
  }

  [[gnu::always_inline]] void end_untraced(Row row, const MPI_Status& status) const {
    if (use == "read") return count(row, use, bytes_in(status));
    if (ignores_status)
      return count(row, use, core::Message{envelope().peer, std::max(tag, 0), bytes});
    if (is_cancelled(status)) return;
    count(row, use,
          core::Message{peers.world_rank(status.MPI_SOURCE), status.MPI_TAG, bytes_in(status)});
  }

  /// For an active transfer whose request has failed or been freed.
  [[gnu::cold]] void abandon(Row row) const {
    if (use == "sent" || use == "collective") return;
    if (request != 0 && !has_wildcard()) numbers.redeem(envelope(), request);
    omit(row, "Receives and reads that failed or were freed before their bytes were known");
  }

 private:
  [[nodiscard]] bool has_wildcard() const { return rank == MPI_ANY_SOURCE || tag == MPI_ANY_TAG; }
  [[nodiscard]] Envelope envelope() const {
    return {communicator, rank == MPI_ANY_SOURCE ? -1 : peers.world_rank(rank), tag};
  }
  [[nodiscard]] Envelope envelope(const MPI_Status& status) const {
    return {communicator, peers.world_rank(status.MPI_SOURCE), status.MPI_TAG};
  }

  void count_received(Row row, const Envelope& got, std::uint64_t size, std::uint64_t link) const {
    count(row, use,
          core::Message{got.peer, std::max(got.tag, 0), size, link, communicator, request, join});
  }

  [[gnu::noinline]] void complete(Row row, const MPI_Status& status) const {
    if (use != "received") return trace(row, {.kind = EventKind::complete, .request = request});
    const bool is_void = !ignores_status && is_cancelled(status);
    const std::uint64_t size = ignores_status ? bytes : bytes_in(status);
    if (!has_wildcard()) {
      const Envelope asked = envelope();
      const std::uint64_t link = numbers.redeem(asked, request, is_void);
      if (!is_void) count_received(row, asked, size, link);
    } else if (ignores_status) {
      count_received(row, envelope(), size, 0);
    } else if (!is_void) {
      const Envelope got = envelope(status);
      count_received(row, got, size, numbers.insert(got, request));
    }
  }
};

}  // namespace sonde::mpi
