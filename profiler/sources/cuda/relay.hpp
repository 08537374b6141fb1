// CUPTI has room for one client's buffers. When the program is a client too, it gets copies of the
// records that it asked for, in buffers of its own, at the times when CUPTI would hand them over.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "sources/gpu/record.hpp"

struct CUctx_st;

namespace sonde::cuda {

/// Which launches the program wants records of, for the kinds that Sonde keeps enabled anyway.
/// Any thread may call each function.
class Selection {
 public:
  static constexpr std::uint32_t all_contexts = 0;

  /// For the launches after `latest`.
  void set(unsigned kind, std::uint32_t context, bool on, gpu::CorrelationId latest) {
    constexpr std::size_t most_changes = 1024;  // for a program that never forces a flush
    const std::scoped_lock lock(mutex_);
    changes_.push_back({kind, context, on, latest});
    for (std::size_t change = 0; changes_.size() > most_changes && change < changes_.size();
         ++change) {
      if (is_overruled(change)) changes_.erase(changes_.begin() + static_cast<long>(change));
    }
  }

  /// A record without an id is wanted if any may be.
  bool wants(unsigned kind, std::uint32_t context, gpu::CorrelationId id) {
    const std::scoped_lock lock(mutex_);
    for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
      if (change->kind != kind || (change->context != all_contexts && change->context != context))
        continue;
      if (id == 0 ? change->on : change->after < id) return change->on;
    }
    return false;
  }

  /// For the next launch, in some context.
  bool is_on(unsigned kind) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t change = 0; change < changes_.size(); ++change) {
      if (changes_[change].kind == kind && changes_[change].on && !is_overruled(change))
        return true;
    }
    return false;
  }

  /// Once all records so far have come.
  void forget_the_past() {
    const std::scoped_lock lock(mutex_);
    std::vector<Change> kept;
    for (std::size_t change = 0; change < changes_.size(); ++change) {
      if (!is_overruled(change)) kept.emplace_back(changes_[change]).after = 0;
    }
    changes_ = std::move(kept);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    changes_.clear();
  }

 private:
  struct Change {
    unsigned kind;
    std::uint32_t context;
    bool on;
    gpu::CorrelationId after;  ///< the change holds for greater ids
  };

  [[nodiscard]] bool is_overruled(std::size_t change) const {
    const Change& earlier = changes_[change];
    return std::ranges::any_of(std::span(changes_).subspan(change + 1), [&](const Change& later) {
      return later.kind == earlier.kind &&
             (later.context == all_contexts || later.context == earlier.context);
    });
  }

  std::mutex mutex_;  ///< guards changes_ between the program's threads and CUPTI's
  std::vector<Change> changes_;
};

/// Any thread may call each function.
class Relay {
 public:
  using Request = void (*)(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records);
  using Complete = void (*)(CUctx_st* context, std::uint32_t stream, std::uint8_t* buffer,
                            std::size_t size, std::size_t filled);
  struct Callbacks {
    Request request = nullptr;
    Complete complete = nullptr;
  };

  void connect(Callbacks callbacks) {
    const std::scoped_lock lock(mutex_);
    callbacks_ = callbacks;
    is_connected_ = callbacks.request != nullptr;
  }

  [[nodiscard]] bool is_connected() const { return is_connected_; }

  /// Keeps a copy. It does not call the program.
  void add(std::span<const std::uint8_t> record) {
    const std::scoped_lock lock(mutex_);
    sizes_.push_back(0);  // it stays empty if memory runs out
    bytes_.insert(bytes_.end(), record.begin(), record.end());
    sizes_.back() = record.size();
  }

  /// Moves the added records into the program's buffers. It hands back the full buffers, and with
  /// `everything` the last buffer too.
  void deliver(bool everything) {
    const std::scoped_lock delivering(delivery_mutex_);
    if (std::exchange(is_delivering_, true)) return;
    std::unique_lock lock(mutex_);
    const std::vector<std::uint8_t> bytes = std::exchange(bytes_, {});
    const std::vector<std::size_t> sizes = std::exchange(sizes_, {});
    lock.unlock();
    const std::uint8_t* record = bytes.data();
    for (const std::size_t size : sizes) {
      if (size == 0) continue;
      if (!buffer_.has_room(size)) {
        hand_back();
        request();
      }
      if (buffer_.has_room(size)) {
        std::memcpy(buffer_.start + buffer_.filled, record, size);
        buffer_.filled += size;
        ++buffer_.records;
      } else {
        ++dropped_;
      }
      record += size;
    }
    if (everything) hand_back();
    is_delivering_ = false;
  }

  /// CUPTI takes a buffer during the call that it records, and clients rely on it: PyTorch's
  /// profiler does not flush unless a buffer is out.
  void hold_a_buffer() {
    if (has_asked_.load(std::memory_order_relaxed)) return;
    const std::unique_lock lock(delivery_mutex_, std::try_to_lock);
    if (!lock || std::exchange(is_delivering_, true)) return;
    if (buffer_.start == nullptr) request();
    is_delivering_ = false;
  }

  void count_dropped(std::size_t records) { dropped_ += records; }
  std::size_t take_dropped() { return dropped_.exchange(0); }

 private:
  struct Buffer {
    Complete complete = nullptr;
    std::uint8_t* start = nullptr;
    std::size_t size = 0;
    std::size_t max_records = 0;  ///< 0 for no limit
    std::size_t filled = 0;
    std::size_t records = 0;

    [[nodiscard]] bool has_room(std::size_t bytes) const {
      return start != nullptr && bytes <= size - filled &&
             (max_records == 0 || records < max_records);
    }
  };

  // The caller holds delivery_mutex_.
  void request() {
    std::unique_lock lock(mutex_);
    const Callbacks callbacks = callbacks_;
    lock.unlock();
    if (callbacks.request == nullptr) return;
    has_asked_ = true;
    buffer_ = {callbacks.complete};
    callbacks.request(&buffer_.start, &buffer_.size, &buffer_.max_records);
  }

  void hand_back() {
    const Buffer full = std::exchange(buffer_, {});
    has_asked_ = false;
    if (full.start != nullptr) full.complete(nullptr, 0, full.start, full.size, full.filled);
  }

  std::mutex mutex_;  ///< guards the callbacks and the added records; never held in a callback
  Callbacks callbacks_;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::size_t> sizes_;

  /// Guards is_delivering_ and buffer_. Recursive, since the program's callbacks may call CUPTI.
  std::recursive_mutex delivery_mutex_;
  bool is_delivering_ = false;
  Buffer buffer_;

  // The program's threads and CUPTI's read the atomics without a lock.
  std::atomic<bool> is_connected_{false};
  std::atomic<bool> has_asked_{false};  ///< for a buffer, since the last was handed back
  std::atomic<std::size_t> dropped_{0};
};

}  // namespace sonde::cuda
