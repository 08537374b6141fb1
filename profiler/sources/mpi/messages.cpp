#include "sources/mpi/messages.hpp"

#include <unordered_map>
#include <utility>

namespace sonde::mpi {
namespace {

/// Most requests have the place that their handle points to, which takes no allocation.
class Requests {
 public:
  void put(MPI_Request request, const Transfer& transfer) {
    Slot& slot = slots_[place_of(request, bits)];
    if (slot.request != MPI_REQUEST_NULL && slot.request != request) {
      others_[request] = transfer;
    } else {
      slot = {request, transfer};
      if (!others_.empty()) others_.erase(request);
    }
  }

  /// False if it is not there.
  bool take(MPI_Request request, Transfer& transfer) {
    if (request == MPI_REQUEST_NULL) return false;
    if (Slot& slot = slots_[place_of(request, bits)]; slot.request == request) {
      slot.request = MPI_REQUEST_NULL;
      transfer = slot.transfer;
      return true;
    }
    if (others_.empty()) return false;
    const auto node = others_.extract(request);
    if (node) transfer = node.mapped();
    return !node.empty();
  }

 private:
  struct Slot {
    MPI_Request request = MPI_REQUEST_NULL;
    Transfer transfer{};
  };
  static constexpr unsigned bits = 9;
  std::array<Slot, 1U << bits> slots_;
  std::unordered_map<MPI_Request, Transfer> others_;
};

struct Tables {
  Requests requests;
  std::unordered_map<MPI_Message, Transfer> matches;
  std::unordered_map<std::uint64_t, std::uint64_t> counts;  ///< by peer, direction and tag
};

Tables& tables = *new Tables;  // MPI may be called from the host's destructors

}  // namespace

void omit(Row row, std::string_view what) {
  if (row != nullptr) core::recorder().omit(model::need::mpi, what, 1);
}

std::uint64_t bytes_in(const MPI_Status& status) {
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

std::uint64_t count_envelope(Use use, int peer, int tag, int step) {
  constexpr std::size_t most_envelopes = 250'000;
  const std::uint64_t key =
      (std::uint64_t{2} * peer + (use == Use::sent ? 1 : 0)) << 32U | static_cast<unsigned>(tag);
  const TableLock lock;
  if (tables.counts.size() >= most_envelopes && !tables.counts.contains(key)) return 0;
  return tables.counts[key] += step;
}

void Transfer::end(Row row, const MPI_Status& status) {
  if (!std::exchange(is_active, false)) return;
  if (use == Use::read) return count(row, use, bytes_in(status));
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

void keep_request(MPI_Request request, const Transfer& transfer) {
  const TableLock lock;
  tables.requests.put(request, transfer);
}

void start_persistent(Row row, MPI_Request request) {
  Transfer transfer{};
  const auto take = [&] {
    const TableLock lock;
    return tables.requests.take(request, transfer);
  };
  if (!take()) {
    return omit(row,
                "Starts of persistent requests whose making Sonde did not see, and so no bytes");
  }
  transfer.begin(row);
  keep_request(request, transfer);
}

void remember_match(MPI_Message message, const Transfer& transfer) {
  if (message == MPI_MESSAGE_NO_PROC) return;
  const TableLock lock;
  tables.matches[message] = transfer;
}

Transfer take_match(MPI_Message message) {
  const TableLock lock;
  const auto node = tables.matches.extract(message);
  return node ? node.mapped()
              : Transfer::with_peer(Use::received, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

Completion::Completion(Row row, int count, const MPI_Request* requests) noexcept
    : row_(row), count_(count), requests_(requests) {
  if (requests == nullptr) return;
  quietly([&] {
    if (count > few) many_held_.resize(count);
    Held* const first = count > few ? many_held_.data() : few_held_.data();
    Held* next = first;
    const TableLock lock;
    for (int index = 0; index < count; ++index) {
      if (tables.requests.take(requests[index], next->transfer)) next++->index = index;
    }
    held_ = {first, next};
  });
}

Completion::~Completion() {
  for (const Held& held : held_) {
    MPI_Request request = requests_[held.index];
    if (request != MPI_REQUEST_NULL) {
      quietly([&] { keep_request(request, held.transfer); });
    } else if (held.transfer.is_active) {
      omit(row_, "Receives and reads that failed or were freed before their bytes were known");
    }
  }
}

MPI_Status* Completion::statuses(MPI_Status* given) {
  if (given != MPI_STATUSES_IGNORE || held_.empty()) return given;
  if (count_ <= few) return few_statuses_.data();
  quietly([&] { many_statuses_.resize(count_); });
  return many_statuses_.empty() ? given : many_statuses_.data();
}

void Completion::done(int index, const MPI_Status* all, int place) noexcept {
  const auto held = std::ranges::lower_bound(held_, index, {}, &Held::index);
  if (held == held_.end() || held->index != index || all == MPI_STATUSES_IGNORE) return;
  quietly([&] { held->transfer.end(row_, all[place]); });
}

}  // namespace sonde::mpi
