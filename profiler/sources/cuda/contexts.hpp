// The program's CUDA contexts, and waiting for them without doing harm.
#pragma once

#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <vector>

#include "sources/cuda/driver.hpp"

namespace sonde::cuda {

/// Thread-safe.
class Contexts {
 public:
  /// Whether it is new. Cheap for the context that was added last.
  bool add(CUcontext context);
  void remove(CUcontext context);
  std::vector<CUcontext> all();

  /// Call before a graph capture begins, and after it has ended or has failed to begin.
  void capture_begins();
  void capture_ended();
  [[nodiscard]] bool is_capturing() const { return captures_ > 0; }

  /// Waits until the contexts are idle, with three exceptions. Not during a capture, which it would
  /// invalidate. Not for long, since a kernel may never end, or may be waiting for this very
  /// thread. And not again for work that it has given up on.
  void wait_for(std::vector<CUcontext> contexts);

 private:
  std::mutex set_mutex_;
  std::set<CUcontext> existing_;
  std::atomic<CUcontext> last_added_{nullptr};

  std::mutex wait_mutex_;
  std::atomic<int> captures_{0};
  std::future<void> last_wait_;
};

}  // namespace sonde::cuda
