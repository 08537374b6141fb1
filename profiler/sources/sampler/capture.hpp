// Taking a sample, in a signal handler. It allocates nothing, takes no lock and resolves no name.
#pragma once

#include <sys/prctl.h>

#include "core/recorder.hpp"
#include "sources/sampler/thread.hpp"
#include "sources/stacks/walk.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::sampler {

using stacks::frames_left_out;

struct Weight {
  std::uint64_t count = 0;
  std::uint64_t ns = 0;  ///< the time that the samples stand for

  static Weight of(std::uint64_t periods, std::uint64_t period_ns) {
    return {periods, periods * period_ns};
  }
  void operator+=(const Weight& more) { *this = {count + more.count, ns + more.ns}; }
};

// Of a deep stack, a sample keeps both ends.
constexpr std::size_t inner_frames = 190;
constexpr std::size_t outer_frames = 64;
constexpr std::size_t most_steps = 20'000;

enum class Activity : std::uint8_t {
  running,
  without_core,  ///< ready to run
  blocked,
  blocked_unseen,  ///< on a native stack that the system does not show
};

struct Sample {
  enum State : std::uint32_t { vacant, filling, full };
  std::atomic<State> state;  ///< passes the sample from a signal handler to the thread in drain()
  std::uint32_t thread;      ///< its Thread::number()
  core::PathId path;
  std::int32_t track;  ///< in a trace, or -1 for a thread that has had no row
  core::Ticks at;      ///< of a blocked thread, when it was last seen to be so
  Activity activity;
  Weight weight;        ///< more than one if the kernel's tick is longer than the period
  Weight without_core;  ///< of a running thread, since its last sample; only by the wall clock
  std::size_t depth;
  std::array<std::uintptr_t, inner_frames + outer_frames + 1> addresses;  ///< the innermost first
};

/// What the timers counted and no sample holds.
struct Uncaptured {
  Weight dropped;        ///< for want of room
  std::uint64_t own_ns;  ///< in Sonde's threads
};

// The signal handlers of all threads claim slots and add to the counters, and drain() resets both.
// Each drain starts over from the first slot, so most slots are never touched.
inline constinit std::array<Sample, 2048> slots{};
inline std::atomic<std::size_t> next_slot{0};
inline core::Relaxed<std::size_t> slots_used;
inline std::atomic<std::uint64_t> dropped{0};
inline std::atomic<std::uint64_t> dropped_ns{0};
inline std::atomic<std::uint64_t> own_ns{0};

inline Sample* claim_slot() {
  for (std::size_t index = next_slot++; index < slots.size(); index = next_slot++) {
    Sample::State expected = Sample::vacant;
    if (!slots[index].state.compare_exchange_strong(expected, Sample::filling)) continue;
    slots_used.raise_to(index + 1);
    return &slots[index];
  }
  return nullptr;
}

/// Takes the frames of a sample, the innermost first.
class StackWriter {
 public:
  explicit StackWriter(Sample& sample) : sample_(sample) { sample.depth = 0; }

  void operator()(std::uintptr_t address) {
    (sample_.depth < inner_frames ? sample_.addresses[sample_.depth++]
                                  : ring_[beyond_++ % ring_.size()]) = address;
  }

  void finish() {
    const std::size_t left_out = beyond_ > ring_.size() ? beyond_ - ring_.size() : 0;
    if (left_out > 0) sample_.addresses[sample_.depth++] = frames_left_out;
    for (std::size_t index = left_out; index < beyond_; ++index)
      sample_.addresses[sample_.depth++] = ring_[index % ring_.size()];
  }

 private:
  Sample& sample_;
  std::array<std::uintptr_t, outer_frames> ring_;  ///< the last frames beyond the inner ones
  std::size_t beyond_ = 0;
};

inline void add_own_stack(Sample& slot, const symbols::Registers& innermost) {
  symbols::SafeMemory stack;
  symbols::ScatteredMemory objects;
  auto python = stacks::own_python_frames(objects);
  StackWriter add(slot);
  const auto step = [&](symbols::Registers& frame) { return stacks::unwinder.step(frame, stack); };
  stacks::walk(innermost, most_steps, step, python, add);
  add.finish();
}

/// It calls nothing that a sanitizer in the host stands in front of.
inline bool is_a_quiet_thread() {
  std::array<char, 16> name{};
  ::syscall(SYS_prctl, PR_GET_NAME, name.data());
  std::size_t at = 0;
  while (name[at] != 0 && name[at] == support::quiet_name[at]) ++at;
  return name[at] == support::quiet_name[at];
}

inline void capture(const siginfo_t& info, ucontext_t& context) {
  Thread& thread = *static_cast<Thread*>(info.si_value.sival_ptr);
  const std::uint64_t periods = thread.on_signal(info, context);
  const std::uint64_t ns = periods * thread.period_ns();
  if (ns == 0) return;
  if (thread.number() != 0 && is_a_quiet_thread()) return void(own_ns += ns);
  Sample* slot = claim_slot();
  if (slot == nullptr) {
    dropped += periods;
    dropped_ns += ns;
    return;
  }
  slot->thread = thread.number();
  slot->path = core::recorder().current_path();
  slot->track = core::sonde_detail_track_of(*core::sonde_detail_tree_variable());
  slot->at = core::sonde_detail_now();
  slot->weight = {periods, ns};
  slot->without_core = Weight::of(thread.periods_without_core.exchange(0), thread.period_ns());
  add_own_stack(*slot, symbols::Registers::of(context));
  slot->state = Sample::full;
}

/// Hands over the samples taken since the last call. One thread at a time.
inline Uncaptured drain(const auto& visit) {
  for (Sample& slot : std::span(slots).first(slots_used.get())) {
    if (slot.state != Sample::full) continue;
    visit(slot);
    slot.state = Sample::vacant;
  }
  next_slot = 0;
  return {{dropped.exchange(0), dropped_ns.exchange(0)}, own_ns.exchange(0)};
}

}  // namespace sonde::sampler
