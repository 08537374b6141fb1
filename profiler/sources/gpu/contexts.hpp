// The program's GPU contexts, and waiting for them without doing harm.
#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

namespace sonde::gpu {

/// Any thread may call each function.
class Contexts {
 public:
  using Context = void*;
  using Synchronise = void (*)(Context);

  /// One context, or the contexts of one GPU; with neither, all.
  struct Choice {
    Context context = nullptr;
    std::optional<unsigned> device{};

    bool operator==(const Choice&) const = default;
  };

  explicit Contexts(Synchronise synchronise) : synchronise_(synchronise) {}

  /// Cheap for the context that was asked for last.
  bool contains(Context context);
  void add(Context context, unsigned device);
  void remove(Context context);
  std::set<unsigned> devices();

  /// Call before a graph capture begins, and after it has ended or has failed to begin.
  void capture_begins();
  void capture_ended();
  [[nodiscard]] bool is_capturing() const { return captures_ > 0; }

  /// Call before and after a call that may destroy contexts. The call begins only when no thread is
  /// waiting for a context, and until its end no thread waits for the doomed contexts.
  void destruction_begins(Choice doomed);
  void destruction_ended(Choice doomed);

  /// Waits until the contexts are idle, with three exceptions. Not during a capture, which it would
  /// invalidate. Not for long, since a kernel may never end, or may be waiting for this very
  /// thread. And not again for work that it has given up on.
  void wait_for(Choice choice);

 private:
  std::vector<Context> usable(Choice choice);

  const Synchronise synchronise_;

  std::mutex mutex_;  ///< guards the two containers among all threads; never held for long
  std::map<Context, unsigned> existing_;  ///< with the device of each
  std::vector<Choice> doomed_;
  std::atomic<Context> last_found_{nullptr};  ///< written under mutex_, read by any thread
  std::atomic<int> captures_{0};              ///< written under mutex_, read by any thread

  std::mutex wait_mutex_;  ///< held by the thread in wait_for(); guards last_wait_
  std::future<void> last_wait_;
  std::atomic<bool> has_given_up_{false};  ///< set by wait_for(), read by the thread that it starts
};

}  // namespace sonde::gpu
