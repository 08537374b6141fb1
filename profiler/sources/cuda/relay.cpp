#include "sources/cuda/relay.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace sonde::cuda {

void Selection::set(unsigned kind, std::uint32_t context, bool on, gpu::CorrelationId latest) {
  constexpr std::size_t most_changes = 1024;  // for a program that never forces a flush
  const std::scoped_lock lock(mutex_);
  changes_.push_back({kind, context, on, latest});
  for (std::size_t change = 0; changes_.size() > most_changes && change < changes_.size();
       ++change) {
    if (is_overruled(change)) changes_.erase(changes_.begin() + static_cast<long>(change));
  }
}

bool Selection::wants(unsigned kind, std::uint32_t context, gpu::CorrelationId id) {
  const std::scoped_lock lock(mutex_);
  for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
    if (change->kind != kind || (change->context != all_contexts && change->context != context))
      continue;
    if (id == 0 ? change->on : change->after < id) return change->on;
  }
  return false;
}

bool Selection::is_overruled(std::size_t change) const {
  const Change& earlier = changes_[change];
  return std::ranges::any_of(std::span(changes_).subspan(change + 1), [&](const Change& later) {
    return later.kind == earlier.kind &&
           (later.context == all_contexts || later.context == earlier.context);
  });
}

bool Selection::is_on(unsigned kind) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t change = 0; change < changes_.size(); ++change) {
    if (changes_[change].kind == kind && changes_[change].on && !is_overruled(change)) return true;
  }
  return false;
}

void Selection::forget_the_past() {
  const std::scoped_lock lock(mutex_);
  std::vector<Change> kept;
  for (std::size_t change = 0; change < changes_.size(); ++change) {
    if (!is_overruled(change)) kept.emplace_back(changes_[change]).after = 0;
  }
  changes_ = std::move(kept);
}

void Selection::clear() {
  const std::scoped_lock lock(mutex_);
  changes_.clear();
}

void Relay::connect(Callbacks callbacks) {
  const std::scoped_lock lock(mutex_);
  callbacks_ = callbacks;
  is_connected_ = callbacks.request != nullptr;
}

void Relay::add(std::span<const std::uint8_t> record) {
  const std::scoped_lock lock(mutex_);
  sizes_.push_back(0);  // it stays empty if memory runs out
  bytes_.insert(bytes_.end(), record.begin(), record.end());
  sizes_.back() = record.size();
}

void Relay::hold_a_buffer() {
  if (has_asked_.load(std::memory_order_relaxed)) return;
  const std::unique_lock lock(delivery_mutex_, std::try_to_lock);
  if (!lock || std::exchange(is_delivering_, true)) return;
  if (buffer_.start == nullptr) request();
  is_delivering_ = false;
}

void Relay::request() {
  std::unique_lock lock(mutex_);
  const Callbacks callbacks = callbacks_;
  lock.unlock();
  if (callbacks.request == nullptr) return;
  has_asked_ = true;
  buffer_ = {callbacks.complete};
  callbacks.request(&buffer_.start, &buffer_.size, &buffer_.max_records);
}

void Relay::hand_back() {
  const Buffer full = std::exchange(buffer_, {});
  has_asked_ = false;
  if (full.start != nullptr) full.complete(nullptr, 0, full.start, full.size, full.filled);
}

void Relay::deliver(bool everything) {
  const std::scoped_lock delivering(delivery_mutex_);
  if (std::exchange(is_delivering_, true)) return;
  std::unique_lock lock(mutex_);
  const std::vector<std::uint8_t> bytes = std::exchange(bytes_, {});
  const std::vector<std::size_t> sizes = std::exchange(sizes_, {});
  lock.unlock();
  const std::uint8_t* record = bytes.data();
  for (const std::size_t size : sizes) {
    if (size == 0) continue;
    if (!buffer_.has_room(size)) {
      hand_back();
      request();
    }
    if (buffer_.has_room(size)) {
      std::memcpy(buffer_.start + buffer_.filled, record, size);
      buffer_.filled += size;
      ++buffer_.records;
    } else {
      ++dropped_;
    }
    record += size;
  }
  if (everything) hand_back();
  is_delivering_ = false;
}

}  // namespace sonde::cuda
