#include "sources/mpi/messages.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace sonde::mpi {

/// A call under way whose transfers are still in the table. Any thread that meets one of them there
/// moves it to `displaced`: MPI has freed that request, and given its handle out again. TableLock
/// guards all members but `handles`, which no thread changes while the call is registered.
struct OpenCall {
  std::vector<MPI_Request> handles;
  std::uint64_t number = 0;
  OpenCall* later = nullptr;
  std::map<MPI_Request, Transfer> displaced{};
  std::vector<MPI_Request>
      sorted{};  ///< the handles, once the searches have cost as much as sorting
  int searches = 0;

  bool has(MPI_Request request) {
    if (++searches < 128) return std::ranges::find(handles, request) != handles.end();
    if (sorted.empty()) std::ranges::sort(sorted = handles);
    return std::ranges::binary_search(sorted, request);
  }
};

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

  /// False if the request is not there.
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

/// All threads share the tables, under TableLock.
struct Tables {
  /// Takes the transfer of a handle out of the table, and returns true if it belongs to the
  /// `caller`, which is null for a call that is not registered. It belongs to the oldest open call
  /// that began with that handle after the transfer was kept, if there is such a call.
  [[gnu::noinline]] bool take_for(const OpenCall* caller, MPI_Request request, Transfer& transfer) {
    if (!requests.take(request, transfer)) return false;
    for (OpenCall* call = open_calls; call != nullptr; call = call->later) {
      if (call->number <= transfer.kept_after) continue;
      if (call == caller) return true;
      if (!call->has(request)) continue;
      call->displaced[request] = transfer;
      return false;
    }
    if (caller != nullptr) requests.put(request, transfer);  // of a newer request
    return caller == nullptr;
  }

  bool take(MPI_Request request, Transfer& transfer) {
    return open_calls == nullptr ? requests.take(request, transfer)
                                 : take_for(nullptr, request, transfer);
  }

  /// The link that holds a call, or for null the end of the list.
  OpenCall*& link_to(const OpenCall* call) {
    OpenCall** link = &open_calls;
    while (*link != call) link = &(*link)->later;
    return *link;
  }

  OpenCall* open_calls = nullptr;  ///< the oldest first
  std::uint64_t calls_opened = 0;
  Requests requests;
  std::unordered_map<MPI_Message, Transfer> matches;
  std::unordered_map<std::uint64_t, std::uint64_t> counts;  ///< by peer, direction and tag
};

Tables& tables = *new Tables;  // MPI may be called from the host's destructors

/// The call is on the heap, since an error handler may leave it by longjmp.
[[gnu::noinline]] OpenCall* register_call(std::span<const MPI_Request> handles) {
  auto* call = new OpenCall{{handles.begin(), handles.end()}};
  const TableLock lock;
  call->number = ++tables.calls_opened;
  return tables.link_to(nullptr) = call;
}

[[gnu::noinline]] void unregister(OpenCall* open_call) noexcept {
  const std::unique_ptr<OpenCall> call(open_call);
  const TableLock lock;
  tables.link_to(open_call) = call->later;
  // What is left did not finish, but another thread used its handle meanwhile, as MPI_Start may.
  for (const auto& left : call->displaced)
    quietly([&] { tables.requests.put(left.first, left.second); });
}

}  // namespace

void omit(Row row, std::string_view what) {
  if (row != nullptr) core::recorder().omit(model::feature::mpi, what, 1);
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

std::uint64_t count_envelope(MetricId use, int peer, int tag, int step) {
  constexpr std::size_t most_envelopes = 250'000;
  const std::uint64_t key =
      (std::uint64_t{2} * peer + (use == "sent" ? 1 : 0)) << 32U | static_cast<unsigned>(tag);
  const TableLock lock;
  if (tables.counts.size() >= most_envelopes && !tables.counts.contains(key)) return 0;
  return tables.counts[key] += step;
}

void Transfer::end(Row row, const MPI_Status& status) {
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

void keep_request(MPI_Request request, const Transfer& transfer) {
  const TableLock lock;
  if (tables.open_calls == nullptr) return tables.requests.put(request, transfer);
  Transfer newer;
  tables.take(request, newer);  // so that an open call keeps the handle's earlier transfer
  newer = transfer;
  newer.kept_after = tables.calls_opened;
  tables.requests.put(request, newer);
}

void start_persistent(Row row, MPI_Request request) {
  Transfer transfer{};
  const auto take = [&] {
    const TableLock lock;
    return tables.take(request, transfer);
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
  return node ? node.mapped() : Transfer::with_peer("received", MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

Completion::Completion(Row row, int count, const MPI_Request* requests, Finishes finishes) noexcept
    : row_(row), count_(count), requests_(requests) {
  if (requests == nullptr) return;
  quietly([&] {
    if (finishes == some && count > few) {
      open_ = register_call({requests, requests + count});
      return;
    }
    if (count > few) many_held_.resize(count);
    Held* const first = count > few ? many_held_.data() : few_held_.data();
    Held* next = first;
    const TableLock lock;
    for (int index = 0; index < count; ++index) {
      if (tables.take(requests[index], next->transfer)) next++->index = index;
    }
    held_ = {first, next};
  });
}

Completion::~Completion() {
  for (const Held& held : held_) release(held.index, held.transfer);
  if (open_ != nullptr) unregister(open_);
}

inline void Completion::release(int index, const Transfer& transfer) noexcept {
  if (requests_[index] != MPI_REQUEST_NULL) {
    quietly([&] { keep_request(requests_[index], transfer); });
  } else if (transfer.is_active) {
    omit(row_, "Receives and reads that failed or were freed before their bytes were known");
  }
}

MPI_Status* Completion::statuses(MPI_Status* given) {
  if (given != MPI_STATUSES_IGNORE || (held_.empty() && open_ == nullptr)) return given;
  if (count_ <= few) return few_statuses_.data();
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  quietly([&] { many_statuses_ = std::make_unique_for_overwrite<MPI_Status[]>(count_); });
  return many_statuses_ ? many_statuses_.get() : given;
}

void Completion::release_freed() noexcept {
  for (int index = 0; index < count_; ++index) {
    if (requests_[index] == MPI_REQUEST_NULL) done_in_open_call(index, nullptr);
  }
}

void Completion::done(int index, const MPI_Status* statuses, int place) noexcept {
  const MPI_Status* status = statuses != MPI_STATUSES_IGNORE ? statuses + place : nullptr;
  if (open_ != nullptr) return done_in_open_call(index, status);
  const auto held = std::ranges::lower_bound(held_, index, {}, &Held::index);
  if (held == held_.end() || held->index != index || status == nullptr) return;
  quietly([&] { held->transfer.end(row_, *status); });
}

[[gnu::noinline]] void Completion::done_in_open_call(int index, const MPI_Status* status) noexcept {
  if (index == MPI_UNDEFINED) return;
  Transfer transfer;
  bool is_known = false;
  quietly([&] {
    const TableLock lock;
    const auto displaced = open_->displaced.extract(open_->handles[index]);
    if (displaced) transfer = displaced.mapped();
    is_known = displaced || tables.take_for(open_, open_->handles[index], transfer);
  });
  if (!is_known) return;
  if (status != nullptr) quietly([&] { transfer.end(row_, *status); });
  release(index, transfer);
}

void Completion::all_done(const MPI_Status* statuses) noexcept {
  if (open_ != nullptr) {
    for (int index = 0; index < count_; ++index) done(index, statuses, index);
  } else if (statuses != MPI_STATUSES_IGNORE) {
    for (Held& held : held_) quietly([&] { held.transfer.end(row_, statuses[held.index]); });
  }
}

}  // namespace sonde::mpi
