// Lets one thread act while no other thread of the program is inside a call of the GPU's runtime.
#pragma once

#include <atomic>

namespace sonde::gpu {

/// Any thread may call each function.
class CallGate {
 public:
  /// Around each outermost call. Entering waits while the gate is closed.
  void enter() {
    for (int seen = state_; seen == closed || !state_.compare_exchange_weak(seen, seen + 1);) {
      if (seen != closed) continue;
      state_.wait(closed);
      seen = state_;
    }
  }
  void leave() { --state_; }

  /// For a thread that is outside. It does not wait: a thread inside may be waiting for this one.
  [[nodiscard]] bool try_close() {
    int empty = 0;
    return state_.compare_exchange_strong(empty, closed);
  }
  void open() {
    state_ = 0;
    state_.notify_all();
  }

 private:
  static constexpr int closed = -1;
  std::atomic<int> state_{0};  ///< or the number of threads inside
};

}  // namespace sonde::gpu
