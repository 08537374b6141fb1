#include "core/event_log.hpp"

#include "core/guest.hpp"

namespace sonde::core {
namespace {

using model::Event;
using model::EventKind;

constexpr unsigned long_pause = 7;  ///< in place of a kind
constexpr std::size_t longest_entry = 6;
constexpr std::size_t least_words = 256;
constexpr std::size_t most_words = 8192;

bool is_one_word(EventKind kind) { return kind == EventKind::begin || kind == EventKind::end; }

}  // namespace

void EventLog::add(const Event& event) noexcept {
  const std::size_t filled = filled_.load(std::memory_order_relaxed);
  if (filled + longest_entry > capacity_ && (lost_.get() > 0 || !make_room())) {
    capacity_ = filled;  // every later event comes here too
    lost_.add(1);
    if (lost_.get() % most_words == 0) spill::make_way();
    return;
  }
  std::uint64_t* next = &words_[filled_.load(std::memory_order_relaxed)];
  auto pause = static_cast<std::uint64_t>(event.ns - last_);
  if (pause >> 32U != 0) {
    *next++ = head(0, long_pause, 0);
    *next++ = static_cast<std::uint64_t>(event.ns);
    pause = 0;
  }
  *next++ = head(pause, static_cast<unsigned>(event.kind), event.frame);
  if (!is_one_word(event.kind)) {
    *next++ = std::uint64_t{static_cast<std::uint32_t>(event.peer)} << 32U |
              static_cast<std::uint32_t>(event.tag);
    *next++ = event.bytes;
    *next++ = event.link;
  }
  filled_.store(next - words_.data(), std::memory_order_release);
  last_ = event.ns;
}

bool EventLog::make_room() noexcept try {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (capacity_ < most_words) {
    words_.resize(std::max(2 * capacity_, least_words));
    capacity_ = words_.size();
    return true;
  }
  const auto extent = spill::write({words_.data(), filled_.load()});
  if (!extent) return false;
  spilled_.push_back(*extent);
  filled_ = 0;
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

EventLog::Copy EventLog::copy() {
  const std::scoped_lock lock(mutex_);
  return {spilled_, {words_.data(), words_.data() + filled_.load()}, lost_.get()};
}

void EventLog::decode(std::span<const std::uint64_t> words, Ticks& at,
                      const std::function<void(const Event&)>& visit) {
  for (auto next = words.begin(); next < words.end();) {
    const std::uint64_t word = *next++;
    const unsigned code = static_cast<std::uint32_t>(word) >> path_bits;
    if (code == long_pause) {
      at = static_cast<Ticks>(*next++);
      continue;
    }
    at += static_cast<Ticks>(word >> 32U);
    Event event{at, static_cast<EventKind>(code), static_cast<PathId>(word % (1U << path_bits))};
    if (!is_one_word(event.kind)) {
      event.peer = static_cast<std::int32_t>(*next >> 32U);
      event.tag = static_cast<std::int32_t>(*next++);
      event.bytes = *next++;
      event.link = *next++;
    }
    visit(event);
  }
}

void EventLog::Copy::for_each(const std::function<void(const Event&)>& visit) const {
  Ticks at = 0;
  for (const spill::Extent extent : spilled) decode(spill::read(extent), at, visit);
  decode(rest, at, visit);
}

}  // namespace sonde::core
