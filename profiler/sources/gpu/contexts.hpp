// The program's GPU contexts, and waiting for them without doing harm.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "support/quiet_thread.hpp"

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
  bool contains(Context context) {
    if (context == last_found_.load(std::memory_order_relaxed)) return true;
    const std::scoped_lock lock(mutex_);
    if (!existing_.contains(context)) return false;
    last_found_ = context;
    return true;
  }

  void add(Context context, unsigned device) {
    const std::scoped_lock lock(mutex_);
    existing_[context] = device;
  }

  void remove(Context context) {
    const std::scoped_lock lock(mutex_);
    existing_.erase(context);
    last_found_ = nullptr;
    if (existing_.empty()) captures_ = 0;  // captures may have been abandoned
  }

  std::set<unsigned> devices() {
    const std::scoped_lock lock(mutex_);
    std::set<unsigned> devices;
    for (const auto& [context, device] : existing_) devices.insert(device);
    return devices;
  }

  /// Call before a graph capture begins, and after it has ended or has failed to begin.
  void capture_begins() {
    const std::scoped_lock no_wait(wait_mutex_);
    const std::scoped_lock lock(mutex_);
    ++captures_;
  }

  void capture_ended() {
    const std::scoped_lock lock(mutex_);
    if (captures_ > 0) --captures_;
  }

  [[nodiscard]] bool is_capturing() const { return captures_ > 0; }

  /// Call before and after a call that may destroy contexts. The call begins only when no thread is
  /// waiting for a context, and until its end no thread waits for the doomed contexts.
  void destruction_begins(Choice doomed) {
    const std::scoped_lock no_wait(wait_mutex_);
    const std::scoped_lock lock(mutex_);
    doomed_.push_back(doomed);
  }

  void destruction_ended(Choice doomed) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(doomed_, doomed); found != doomed_.end())
      doomed_.erase(found);
  }

  /// Waits until the contexts are idle, with three exceptions. Not during a capture, which it would
  /// invalidate. Not for long, since a kernel may never end, or may be waiting for this very
  /// thread. And not again for work that it has given up on. Returns whether they are idle.
  bool wait_for(Choice choice, std::chrono::nanoseconds patience = std::chrono::seconds(30)) {
    using namespace std::chrono_literals;
    const std::scoped_lock lock(wait_mutex_);
    const bool is_stuck =
        last_wait_.valid() && last_wait_.wait_for(0s) != std::future_status::ready;
    if (captures_ > 0 || is_stuck) return false;
    has_given_up_ = false;
    // On a thread of its own, which also leaves the caller's current context alone.
    const auto task =
        std::make_shared<std::packaged_task<void()>>([this, contexts = usable(choice)] {
          for (Context context : contexts) {
            if (!has_given_up_) synchronise_(context);  // once given up, they may be destroyed
          }
        });
    std::future<void> done = task->get_future();
    std::thread waiter = support::quiet_thread([task] { (*task)(); });
    last_wait_ = std::move(done);
    if (last_wait_.wait_for(patience) == std::future_status::ready) {
      waiter.join();
    } else {
      has_given_up_ = true;
      waiter.detach();
    }
    return !has_given_up_;
  }

 private:
  std::vector<Context> usable(Choice choice) {
    const std::scoped_lock lock(mutex_);
    std::vector<Context> contexts;
    for (const auto& entry : existing_) {
      const auto has_it = [&](const Choice& some) {
        return some.context != nullptr ? some.context == entry.first
                                       : some.device.value_or(entry.second) == entry.second;
      };
      if (has_it(choice) && std::ranges::none_of(doomed_, has_it)) contexts.push_back(entry.first);
    }
    return contexts;
  }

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
