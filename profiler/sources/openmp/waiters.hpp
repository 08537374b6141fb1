// Who has to wait for a lock. Programs take free locks very often, so those cost next to nothing.
#pragma once

#include "sources/open_row.hpp"
#include "sources/openmp/joins.hpp"

namespace sonde::openmp {

constexpr core::RowType lock_row{model::FrameKind::barrier, "openmp", model::role::wait};

inline std::uint64_t link_of(const void* lock) { return reinterpret_cast<std::uintptr_t>(lock); }

/// Spreads addresses over 2^bits places.
inline std::size_t place_of(const void* lock, unsigned bits) {
  return link_of(lock) * 0x9E3779B97F4A7C15U >> (64U - bits);
}

/// Has a row open while `take()` blocks.
void wait_for(const void* lock, std::string_view name, auto take) {
  const OpenRow row(core::recorder().enter(lock_row, name));
  take();
  if (is_traced()) acquire(Join::lock, link_of(lock));
}

/// An omp_lock_t or omp_nest_lock_t. A program may have millions, but each can be tried, so only
/// the threads that find one taken are counted. Any thread may call each function.
class Lock {
 public:
  static void wait(const void* lock, auto take) {
    ++waiters_of(lock);
    wait_for(lock, "omp lock", take);
    --waiters_of(lock);
  }

  static void before_unset(const void* lock) {
    if (waiters_of(lock).load(std::memory_order_relaxed) != 0 && is_traced()) [[unlikely]]
      release(Join::lock, link_of(lock));
  }

 private:
  /// Where two locks share a place, the trace may get a release that nobody waited for.
  static std::atomic<std::uint32_t>& waiters_of(const void* lock) {
    constexpr unsigned bits = 12;
    static constinit std::array<std::atomic<std::uint32_t>, 1U << bits> waiters{};
    return waiters[place_of(lock, bits)];
  }
};

/// A critical section cannot be tried, so all threads that arrive and leave are counted.
class alignas(64) CriticalSection {
 public:
  /// Null if the program has too many. Any thread may call this.
  static CriticalSection* named(const void* name) {
    constexpr unsigned bits = 10;
    constexpr std::size_t most_tries = 16;
    static constinit std::array<CriticalSection, (1U << bits) + most_tries> sections{};
    for (CriticalSection& section : std::span(sections).subspan(place_of(name, bits), most_tries)) {
      const void* there = section.name_.load(std::memory_order_relaxed);
      if (there == nullptr && section.name_.compare_exchange_strong(there, name)) there = name;
      if (there == name) return &section;
    }
    return nullptr;
  }

  void enter(auto take) {
    if (arrivals_.fetch_add(1, std::memory_order_relaxed) == departures_.get()) [[likely]] {
      take();
    } else {
      wait_for(name_, "omp critical", take);
    }
    is_held_.set(true);
  }

  /// The holder may have entered before locks were followed.
  void before_leaving() {
    if (!is_held_.get()) return;
    is_held_.set(false);
    const std::uint64_t departures = departures_.get() + 1;
    departures_.set(departures);
    if (arrivals_.load(std::memory_order_relaxed) != departures && is_traced()) [[unlikely]]
      release(Join::lock, link_of(name_));
  }

 private:
  std::atomic<const void*> name_{nullptr};  ///< any thread fills it, once
  std::atomic<std::uint64_t> arrivals_{0};  ///< any thread raises it
  // Only the holder writes these.
  core::Relaxed<std::uint64_t> departures_{0};
  core::Relaxed<bool> is_held_{false};
};

}  // namespace sonde::openmp
