// Remembering the transfers whose requests are still open.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "sources/mpi/messages.hpp"

namespace sonde::mpi {

/// A call under way whose transfers are still in the table. Any thread that meets one of them there
/// moves it to `displaced`: MPI has freed that request, and given its handle out again. TableLock
/// guards all members but `handles`, which no thread changes while the call is registered.
struct OpenCall {
  std::vector<MPI_Request> handles;
  std::uint64_t number = 0;
  OpenCall* later = nullptr;
  std::map<MPI_Request, Transfer> displaced{};
  std::vector<MPI_Request> sorted{};  ///< the handles, once searching has cost as much as sorting
  int searches = 0;

  bool has(MPI_Request request) {
    if (++searches < 128) return std::ranges::find(handles, request) != handles.end();
    if (sorted.empty()) std::ranges::sort(sorted = handles);
    return std::ranges::binary_search(sorted, request);
  }
};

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
};

inline Tables& tables = *new Tables;  // MPI may be called from the host's destructors

/// The call is on the heap, since an error handler may leave it by longjmp.
[[gnu::noinline]] inline OpenCall* register_call(std::span<const MPI_Request> handles) {
  auto* call = new OpenCall{{handles.begin(), handles.end()}};
  const TableLock lock;
  call->number = ++tables.calls_opened;
  return tables.link_to(nullptr) = call;
}

[[gnu::noinline]] inline void unregister(OpenCall* open_call) noexcept {
  const std::unique_ptr<OpenCall> call(open_call);
  const TableLock lock;
  tables.link_to(open_call) = call->later;
  // What is left did not finish, but another thread used its handle meanwhile, as MPI_Start may.
  for (const auto& left : call->displaced)
    quietly([&] { tables.requests.put(left.first, left.second); });
}

[[gnu::noinline]] inline void keep_request(MPI_Request request, const Transfer& transfer) {
  const TableLock lock;
  if (tables.open_calls == nullptr) return tables.requests.put(request, transfer);
  Transfer newer;
  tables.take(request, newer);  // so that an open call keeps the handle's earlier transfer
  newer = transfer;
  newer.kept_after = tables.calls_opened;
  tables.requests.put(request, newer);
}

/// For a request that is not persistent. All requests for MPI_PROC_NULL may have one handle.
inline void remember(MPI_Request request, const Transfer& transfer) {
  if (transfer.rank != MPI_PROC_NULL) keep_request(request, transfer);
}

/// The one handle that the library gives to all sends that are over at once, if it has such a one.
inline MPI_Request handle_of_finished(MPI_Comm comm) {
  static MPI_Request shared = [&] {
    std::array<MPI_Request, 2> both{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    for (MPI_Request& one : both) PMPI_Isend(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, comm, &one);
    MPI_Request same = both[0] == both[1] ? both[0] : MPI_REQUEST_NULL;
    for (MPI_Request& one : both) PMPI_Wait(&one, MPI_STATUS_IGNORE);
    return same;
  }();
  return shared;
}

/// For a nonblocking send or collective in a trace. One that is over already completes here.
inline void await(Row row, MPI_Request request, const Transfer& transfer, MPI_Comm comm) {
  if (transfer.request == 0) return;
  if (request != handle_of_finished(comm)) return keep_request(request, transfer);
  trace(row, {.kind = EventKind::complete, .request = transfer.request});
}

inline void start_persistent(Row row, MPI_Request request) {
  Transfer transfer{};
  const auto take = [&] {
    const TableLock lock;
    return tables.take(request, transfer);
  };
  if (!take())
    return omit(row,
                "Starts of persistent requests whose making Sonde did not see, and so no bytes");
  if (is_traced()) {
    transfer.post(row);
  } else {
    transfer.begin(row);
  }
  keep_request(request, transfer);
}

/// Between a matching probe and its receive.
inline void remember_match(MPI_Message message, const Transfer& transfer) {
  if (message == MPI_MESSAGE_NO_PROC) return;
  const TableLock lock;
  tables.matches[message] = transfer;
}

inline Transfer take_match(MPI_Message message) {
  const TableLock lock;
  const auto node = tables.matches.extract(message);
  return node ? node.mapped() : Transfer::with_peer("received", MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

/// For a call that may complete or free requests. Another thread may be given a handle the moment
/// that it is free, so the call must secure its transfers beforehand. It takes them out of the
/// table, and puts back the unfinished ones. If it has many requests and may leave most of them
/// unfinished, it only registers a copy of the handles, as an OpenCall.
class Completion {
 public:
  enum Finishes : bool { all, some };

  Completion(Row row, int count, const MPI_Request* requests, Finishes finishes = all) noexcept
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

  ~Completion() {
    for (const Held& held : held_) release(held.index, held.transfer);
    if (open_ != nullptr) unregister(open_);
  }

  /// The caller's statuses, or room of this object's own if the caller ignores them.
  MPI_Status* status(MPI_Status* given) {
    return given == MPI_STATUS_IGNORE ? few_statuses_.data() : given;
  }

  MPI_Status* statuses(MPI_Status* given) {
    if (given != MPI_STATUSES_IGNORE || (held_.empty() && open_ == nullptr)) return given;
    if (count_ <= few) return few_statuses_.data();
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    quietly([&] { many_statuses_ = std::make_unique_for_overwrite<MPI_Status[]>(count_); });
    return many_statuses_ ? many_statuses_.get() : given;
  }

  /// Every call that may finish only some requests passes its result through here.
  bool succeeds(int result) noexcept {
    if (result == MPI_SUCCESS) return true;
    for (int index = 0; open_ != nullptr && index < count_; ++index) {
      if (requests_[index] == MPI_REQUEST_NULL) done_in_open_call(index, nullptr);  // it was freed
    }
    return false;
  }

  /// Request `index` has finished, with `statuses[place]`.
  void done(int index, const MPI_Status* statuses, int place) noexcept {
    const MPI_Status* status = statuses != MPI_STATUSES_IGNORE ? statuses + place : nullptr;
    if (open_ != nullptr) return done_in_open_call(index, status);
    const auto held = std::ranges::lower_bound(held_, index, {}, &Held::index);
    if (held == held_.end() || held->index != index || status == nullptr) return;
    quietly([&] { held->transfer.end(row_, *status); });
  }

  /// Every request has finished, with the status of its own index.
  void all_done(const MPI_Status* statuses) noexcept {
    if (open_ != nullptr) {
      for (int index = 0; index < count_; ++index) done(index, statuses, index);
    } else if (statuses != MPI_STATUSES_IGNORE) {
      for (Held& held : held_) quietly([&] { held.transfer.end(row_, statuses[held.index]); });
    }
  }

 private:
  struct Held {
    int index;
    Transfer transfer;
  };
  static constexpr int few = 32;  ///< requests, for which nothing is allocated

  [[gnu::noinline]] void done_in_open_call(int index, const MPI_Status* status) noexcept {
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

  void release(int index, const Transfer& transfer) noexcept {
    if (requests_[index] != MPI_REQUEST_NULL) {
      quietly([&] { keep_request(requests_[index], transfer); });
    } else if (transfer.is_active) {
      quietly([&] { transfer.abandon(row_); });
    }
  }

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
