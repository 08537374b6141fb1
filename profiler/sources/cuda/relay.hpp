// CUPTI has room for one client's buffers. When the program is a client too, it gets copies of the
// records that it asked for, in buffers of its own, at the times when CUPTI would hand them over.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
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
  void set(unsigned kind, std::uint32_t context, bool on, gpu::CorrelationId latest);
  /// A record without an id is wanted if any may be.
  bool wants(unsigned kind, std::uint32_t context, gpu::CorrelationId id);
  /// For the next launch, in some context.
  bool is_on(unsigned kind);
  /// Once all records so far have come.
  void forget_the_past();
  void clear();

 private:
  struct Change {
    unsigned kind;
    std::uint32_t context;
    bool on;
    gpu::CorrelationId after;  ///< the change holds for greater ids
  };

  [[nodiscard]] bool is_overruled(std::size_t change) const;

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

  void connect(Callbacks callbacks);
  [[nodiscard]] bool is_connected() const { return is_connected_; }

  /// Keeps a copy. It does not call the program.
  void add(std::span<const std::uint8_t> record);
  /// Moves the added records into the program's buffers. It hands back the full buffers, and with
  /// `everything` the last buffer too.
  void deliver(bool everything);
  /// CUPTI takes a buffer during the call that it records, and clients rely on it: PyTorch's
  /// profiler does not flush unless a buffer is out.
  void hold_a_buffer();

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
  void request();
  void hand_back();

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
