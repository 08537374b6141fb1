// The bytes that one thread has exchanged with each other process.
#pragma once

#include "core/guest.hpp"
#include "core/node.hpp"

namespace sonde::core {

/// Another process's world rank, and whether the bytes came from it rather than went to it.
using Peer = std::pair<int, bool>;

class Traffic {
 public:
  /// Only the thread that holds the tree may call this.
  void count(Peer peer, std::uint64_t bytes) {
    auto counter = counters_.find(peer);
    if (counter == counters_.end()) [[unlikely]] {
      const Locking locking;
      const std::scoped_lock lock(mutex_);
      counter = counters_.try_emplace(peer).first;
    }
    counter->second.add(bytes);
  }

  /// Calls `sink(peer, amounts)` with what is new since the last delta. Any thread may call this.
  void take_delta(auto sink) {
    const std::scoped_lock lock(mutex_);
    for (auto& [peer, counter] : counters_) {
      if (const model::Amounts amounts = counter.take(); amounts != model::Amounts{})
        sink(peer, amounts);
    }
  }

 private:
  std::mutex mutex_;
  std::map<Peer, AmountCounter> counters_;  ///< grows, and is read by other threads, under `mutex_`
};

}  // namespace sonde::core
