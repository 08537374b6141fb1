#include "sources/cuda/contexts.hpp"

#include <thread>

namespace sonde::cuda {

using namespace std::chrono_literals;

bool Contexts::add(CUcontext context) {
  if (context == last_added_.load(std::memory_order_relaxed)) return false;
  const std::scoped_lock lock(set_mutex_);
  last_added_ = context;
  return existing_.insert(context).second;
}

void Contexts::remove(CUcontext context) {
  const std::scoped_lock lock(set_mutex_);
  existing_.erase(context);
  last_added_ = nullptr;
  if (existing_.empty()) captures_ = 0;  // any that were abandoned
}

std::vector<CUcontext> Contexts::all() {
  const std::scoped_lock lock(set_mutex_);
  return {existing_.begin(), existing_.end()};
}

void Contexts::capture_begins() {
  const std::scoped_lock lock(wait_mutex_);
  ++captures_;
}

void Contexts::capture_ended() {
  const std::scoped_lock lock(wait_mutex_);
  if (captures_ > 0) --captures_;
}

void Contexts::wait_for(std::vector<CUcontext> contexts) {
  const std::scoped_lock lock(wait_mutex_);
  const bool gave_up = last_wait_.valid() && last_wait_.wait_for(0s) != std::future_status::ready;
  if (captures_ > 0 || gave_up) return;
  // On a thread of its own, which also leaves the caller's current context alone.
  std::packaged_task<void()> task([contexts = std::move(contexts)] {
    is_own_thread = true;
    for (CUcontext context : contexts) synchronise(context);
  });
  last_wait_ = task.get_future();
  std::thread waiter(std::move(task));
  if (last_wait_.wait_for(30s) == std::future_status::ready) {
    waiter.join();
  } else {
    waiter.detach();
  }
}

}  // namespace sonde::cuda
