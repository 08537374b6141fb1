#pragma once

#include <atomic>

namespace sonde::core {

/// Written by one thread and read by another, at the cost of a plain variable.
template <class T>
class Relaxed {
 public:
  constexpr explicit Relaxed(T value = {}) : value_(value) {}
  [[nodiscard]] T get() const { return value_.load(std::memory_order_relaxed); }
  void set(T value) { value_.store(value, std::memory_order_relaxed); }
  void add(T amount) { set(get() + amount); }

  // take() and raise_to() are safe among several writers.
  T take() { return value_.exchange(T{}, std::memory_order_relaxed); }
  void raise_to(T least) {
    for (T seen = get(); seen < least && !value_.compare_exchange_weak(seen, least);) continue;
  }

 private:
  std::atomic<T> value_;
};

}  // namespace sonde::core
