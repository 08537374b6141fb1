// Counting messages, and remembering the transfers whose requests are still open.
#pragma once

#include <memory>
#include <span>

#include "sources/mpi/peers.hpp"

namespace sonde::mpi {

/// Until the program calls MPI_Cancel, no status need be asked. Any thread sets and reads it.
inline core::Relaxed<bool> has_cancelled;

std::uint64_t count_envelope(MetricId use, int peer, int tag, int step);

/// MPI keeps the order of the messages between two ranks with one tag, so numbering them at both
/// ends pairs them without a word being exchanged. A `step` of -1 takes the last number back.
inline std::uint64_t next_link(MetricId use, int peer, int tag, int step = 1) {
  return peer >= 0 && core::recorder().wants(model::feature::events)
             ? count_envelope(use, peer, tag, step)
             : 0;
}

std::uint64_t bytes_in(const MPI_Status& status);

/// Adds one to a note of the reports, if the call has a row.
[[gnu::cold]] void omit(Row row, std::string_view what);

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
    link = rank == MPI_ANY_SOURCE || tag == MPI_ANY_TAG
               ? 0
               : next_link(use, peers.world_rank(rank), tag);
  }

  /// Counts what an active receive or read got.
  void end(Row row, const MPI_Status& status);
};

void keep_request(MPI_Request request, const Transfer& transfer);

/// For a request that is not persistent. All requests for MPI_PROC_NULL may have one handle.
inline void remember(MPI_Request request, const Transfer& transfer) {
  if (transfer.rank != MPI_PROC_NULL) keep_request(request, transfer);
}

void start_persistent(Row row, MPI_Request request);

/// Between a matching probe and its receive.
void remember_match(MPI_Message message, const Transfer& transfer);
Transfer take_match(MPI_Message message);

struct OpenCall;

/// For a call that may complete or free requests. Another thread may be given a handle the moment
/// that it is free, so the call must secure its transfers beforehand. It takes them out of the
/// table, and puts back the unfinished ones. If it has many requests and may leave most of them
/// unfinished, it only registers a copy of the handles, as an OpenCall.
class Completion {
 public:
  enum Finishes : bool { all, some };

  Completion(Row row, int count, const MPI_Request* requests, Finishes finishes = all) noexcept;
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;
  ~Completion();

  /// The caller's statuses, or room of this object's own if the caller ignores them.
  MPI_Status* status(MPI_Status* given) {
    return given == MPI_STATUS_IGNORE ? few_statuses_.data() : given;
  }
  MPI_Status* statuses(MPI_Status* given);

  /// Every call that may finish only some requests passes its result through here.
  bool succeeds(int result) noexcept {
    if (result != MPI_SUCCESS && open_ != nullptr) release_freed();
    return result == MPI_SUCCESS;
  }
  /// Request `index` has finished, with `statuses[place]`.
  void done(int index, const MPI_Status* statuses, int place) noexcept;
  /// Every request has finished, with the status of its own index.
  void all_done(const MPI_Status* statuses) noexcept;

 private:
  struct Held {
    int index;
    Transfer transfer;
  };
  static constexpr int few = 32;  ///< requests, for which nothing is allocated

  void release_freed() noexcept;
  void done_in_open_call(int index, const MPI_Status* status) noexcept;
  void release(int index, const Transfer& transfer) noexcept;

  Row row_;
  int count_;
  const MPI_Request* requests_;
  OpenCall* open_ = nullptr;
  std::span<Held> held_;  ///< by index
  std::array<Held, few> few_held_;
  std::array<MPI_Status, few> few_statuses_;
  std::vector<Held> many_held_;
  std::unique_ptr<MPI_Status[]> many_statuses_;  // NOLINT(modernize-avoid-c-arrays): left unset
};

}  // namespace sonde::mpi
