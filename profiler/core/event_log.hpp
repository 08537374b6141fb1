// The events of one track: a small buffer that one thread fills, and spills to disk when it is
// full.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "core/clock.hpp"
#include "core/paths.hpp"
#include "core/relaxed.hpp"
#include "core/spill.hpp"
#include "model/trace.hpp"

namespace sonde::core {

/// A begin or an end is one word: the ticks since the event before, the kind, and the path. Other
/// kinds have three more, and a long pause takes two words of its own.
/// One thread at a time may add().
class EventLog {
 public:
  void add(Ticks at, model::EventKind kind, PathId path) noexcept {
    const auto pause = static_cast<std::uint64_t>(at - last_);
    const std::size_t filled = filled_.load(std::memory_order_relaxed);
    if (pause >> 32U != 0 || filled == capacity_) [[unlikely]] {
      return add({at, kind, path});
    }
    words_[filled] = head(pause, static_cast<unsigned>(kind), path);
    filled_.store(filled + 1, std::memory_order_release);
    last_ = at;
  }

  /// The event's `ns` is in ticks.
  void add(const model::Event& event) noexcept;

  /// Everything so far.
  struct Copy {
    std::vector<spill::Extent> spilled;
    std::vector<std::uint64_t> rest;
    std::uint64_t lost = 0;  ///< all that came once there was no room

    /// Throws std::runtime_error if the disk does not give them back.
    void for_each(const std::function<void(const model::Event&)>& visit) const;
  };

  /// May be called from any thread.
  Copy copy();

 private:
  static constexpr unsigned path_bits = 29;
  static std::uint64_t head(std::uint64_t pause, unsigned code, PathId path) {
    return pause << 32U | code << path_bits | path;
  }
  static void decode(std::span<const std::uint64_t> words, Ticks& at,
                     const std::function<void(const model::Event&)>& visit);
  bool make_room() noexcept;

  Ticks last_ = 0;
  std::atomic<std::size_t> filled_{0};  ///< publishes `words_` to a thread that copies
  std::size_t capacity_ = 0;
  std::vector<std::uint64_t> words_;
  std::mutex mutex_;  ///< keeps a copy apart from a spill and from the growth of `words_`
  std::vector<spill::Extent> spilled_;
  Relaxed<std::uint64_t> lost_;  ///< the adding thread writes it, and a thread that copies reads it
};

}  // namespace sonde::core
