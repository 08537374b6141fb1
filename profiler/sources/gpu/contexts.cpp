#include "sources/gpu/contexts.hpp"

#include <algorithm>

#include "support/quiet_thread.hpp"

namespace sonde::gpu {

using namespace std::chrono_literals;

bool Contexts::contains(Context context) {
  if (context == last_found_.load(std::memory_order_relaxed)) return true;
  const std::scoped_lock lock(mutex_);
  if (!existing_.contains(context)) return false;
  last_found_ = context;
  return true;
}

void Contexts::add(Context context, unsigned device) {
  const std::scoped_lock lock(mutex_);
  existing_[context] = device;
}

void Contexts::remove(Context context) {
  const std::scoped_lock lock(mutex_);
  existing_.erase(context);
  last_found_ = nullptr;
  if (existing_.empty()) captures_ = 0;  // captures may have been abandoned
}

std::set<unsigned> Contexts::devices() {
  const std::scoped_lock lock(mutex_);
  std::set<unsigned> devices;
  for (const auto& [context, device] : existing_) devices.insert(device);
  return devices;
}

void Contexts::capture_begins() {
  const std::scoped_lock no_wait(wait_mutex_);
  const std::scoped_lock lock(mutex_);
  ++captures_;
}

void Contexts::capture_ended() {
  const std::scoped_lock lock(mutex_);
  if (captures_ > 0) --captures_;
}

void Contexts::destruction_begins(Choice doomed) {
  const std::scoped_lock no_wait(wait_mutex_);
  const std::scoped_lock lock(mutex_);
  doomed_.push_back(doomed);
}

void Contexts::destruction_ended(Choice doomed) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = std::ranges::find(doomed_, doomed); found != doomed_.end())
    doomed_.erase(found);
}

std::vector<Contexts::Context> Contexts::usable(Choice choice) {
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

void Contexts::wait_for(Choice choice) {
  const std::scoped_lock lock(wait_mutex_);
  const bool is_stuck = last_wait_.valid() && last_wait_.wait_for(0s) != std::future_status::ready;
  if (captures_ > 0 || is_stuck) return;
  has_given_up_ = false;
  // On a thread of its own, which also leaves the caller's current context alone.
  const auto task = std::make_shared<std::packaged_task<void()>>([this, contexts = usable(choice)] {
    for (Context context : contexts) {
      if (!has_given_up_) synchronise_(context);  // once given up, they may be destroyed
    }
  });
  std::future<void> done = task->get_future();
  std::thread waiter = support::quiet_thread([task] { (*task)(); });
  last_wait_ = std::move(done);
  if (last_wait_.wait_for(30s) == std::future_status::ready) {
    waiter.join();
  } else {
    has_given_up_ = true;
    waiter.detach();
  }
}

}  // namespace sonde::gpu
