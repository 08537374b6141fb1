#include "sources/sampler/capture.hpp"

#include <sys/prctl.h>

#include <atomic>

#include "core/recorder.hpp"
#include "sources/sampler/thread.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::sampler {
namespace {

using Step = symbols::Unwinder::Step;

// Of a deep stack, a sample keeps both ends.
constexpr std::size_t inner_frames = 190;
constexpr std::size_t outer_frames = 64;
constexpr std::size_t most_steps = 20'000;

/// `state` passes the other members from a thread's signal handler to the thread in drain().
struct Slot {
  enum State : std::uint32_t { vacant, filling, full };
  std::atomic<State> state;
  std::uint32_t thread;
  core::PathId path;
  std::uint64_t periods;
  std::uint64_t ns;
  std::size_t depth;
  std::array<std::uintptr_t, inner_frames + outer_frames + 2> addresses;
};

// The signal handlers of all threads claim slots and add to the counters, and drain() resets both.
// Each drain starts over from the first slot, so most slots are never touched.
std::array<Slot, 2048> slots;
std::atomic<std::size_t> next_slot{0};
core::Relaxed<std::size_t> slots_used;
std::atomic<std::uint64_t> dropped{0};
std::atomic<std::uint64_t> dropped_ns{0};
std::atomic<std::uint64_t> own_ns{0};

Slot* claim_slot() {
  for (std::size_t index = next_slot++; index < slots.size(); index = next_slot++) {
    Slot::State expected = Slot::vacant;
    if (!slots[index].state.compare_exchange_strong(expected, Slot::filling)) continue;
    slots_used.raise_to(index + 1);
    return &slots[index];
  }
  return nullptr;
}

void add_callers(Slot& slot, symbols::Registers frame) {
  symbols::SafeMemory stack;
  std::array<std::uintptr_t, outer_frames> ring;  // the last frames beyond the inner ones
  std::size_t beyond = 0;
  Step last = Step::failed;
  while (beyond < most_steps && (last = unwinder.step(frame, stack)) == Step::to_caller)
    (slot.depth < inner_frames ? slot.addresses[slot.depth++] : ring[beyond++ % ring.size()]) =
        frame.address;
  const std::size_t left_out = beyond > ring.size() ? beyond - ring.size() : 0;
  if (left_out > 0) slot.addresses[slot.depth++] = frames_left_out;
  for (std::size_t index = left_out; index < beyond; ++index)
    slot.addresses[slot.depth++] = ring[index % ring.size()];
  if (last != Step::at_outermost) slot.addresses[slot.depth++] = unknown_callers;
}

/// It calls nothing that a sanitizer in the host stands in front of.
bool is_a_quiet_thread() {
  std::array<char, 16> name{};
  ::syscall(SYS_prctl, PR_GET_NAME, name.data());
  std::size_t at = 0;
  while (name[at] != 0 && name[at] == support::quiet_name[at]) ++at;
  return name[at] == support::quiet_name[at];
}

}  // namespace

void capture(const siginfo_t& info, ucontext_t& context) {
  Thread& thread = *static_cast<Thread*>(info.si_value.sival_ptr);
  const std::uint64_t periods = thread.on_signal(info, context);
  const std::uint64_t ns = periods * thread.period_ns();
  if (ns == 0) return;
  if (thread.number() != 0 && is_a_quiet_thread()) return void(own_ns += ns);
  Slot* slot = claim_slot();
  if (slot == nullptr) {
    dropped += periods;
    dropped_ns += ns;
    return;
  }
  const symbols::Registers frame = symbols::Registers::of(context);
  slot->thread = thread.number();
  slot->path = core::recorder().current_path();
  slot->periods = periods;
  slot->ns = ns;
  slot->addresses[0] = frame.address;
  slot->depth = 1;
  if (wants_callers) add_callers(*slot, frame);
  slot->state = Slot::full;
}

Uncaptured drain(const std::function<void(const Sample&)>& visit) {
  for (Slot& slot : std::span(slots).first(slots_used.get())) {
    if (slot.state != Slot::full) continue;
    visit({slot.thread,
           slot.path,
           {slot.periods, slot.ns},
           std::span(slot.addresses).first(slot.depth)});
    slot.state = Slot::vacant;
  }
  next_slot = 0;
  return {{dropped.exchange(0), dropped_ns.exchange(0)}, own_ns.exchange(0)};
}

}  // namespace sonde::sampler
