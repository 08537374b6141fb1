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
    auto meter = meters_.find(peer);
    if (meter == meters_.end()) [[unlikely]] {
      const Locking locking;
      const std::scoped_lock lock(mutex_);
      meter = meters_.try_emplace(peer).first;
    }
    meter->second.add(bytes);
  }

  /// Calls `sink(peer, amounts)` with what is new since the last delta. Any thread may call this.
  void take_delta(auto sink) {
    const std::scoped_lock lock(mutex_);
    for (auto& [peer, meter] : meters_) {
      if (const model::Amounts amounts = meter.take(); amounts != model::Amounts{})
        sink(peer, amounts);
    }
  }

 private:
  std::mutex mutex_;
  std::map<Peer, Meter> meters_;  ///< grows, and is read by other threads, under `mutex_`
};

}  // namespace sonde::core
