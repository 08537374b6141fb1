#include "sources/sampler/capture.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <ucontext.h>
#include <unwind.h>

#include <atomic>
#include <cerrno>

#include "core/source.hpp"
#include "symbols/modules.hpp"

namespace sonde::sampler {
namespace {

struct Slot {
  enum State : std::uint32_t { vacant, filling, full };
  std::atomic<State> state;
  std::uint32_t thread;
  core::PathId path;
  std::uint32_t periods;
  std::size_t depth;
  std::array<std::uintptr_t, 128> addresses;
};

/// Each drain starts over from the first, so most are never touched.
std::array<Slot, 4096> slots;
std::atomic<std::size_t> next_slot{0};
core::Relaxed<std::size_t> slots_used;
std::atomic<std::uint64_t> dropped{0};
std::atomic<bool> wants_callers{false};

/// Code whose interrupted state the unwinder cannot bear: its own, the loader's, and what it locks.
std::array<std::pair<std::uintptr_t, std::uintptr_t>, 5> delicate;

bool is_delicate(std::uintptr_t address) {
  return std::ranges::any_of(delicate, [&](const auto& range) {
    return address >= range.first && address < range.second;
  });
}

std::uintptr_t interrupted_at(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return static_cast<std::uintptr_t>(machine.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return machine.pc;
#else
  return machine.gp_regs[32];  // POWER
#endif
}

struct Walk {
  Slot* slot;
  bool has_left_handler = false;
};

_Unwind_Reason_Code step(_Unwind_Context* frame, void* state) {
  auto& [slot, has_left_handler] = *static_cast<Walk*>(state);
  const std::uintptr_t address = _Unwind_GetIP(frame);
  if (!has_left_handler) {
    has_left_handler = address == slot->addresses[0];
    return _URC_NO_REASON;
  }
  if (address == 0 || slot->depth == slot->addresses.size()) return _URC_END_OF_STACK;
  slot->addresses[slot->depth++] = address - 1;  // in the call, not after it
  return is_delicate(address) ? _URC_END_OF_STACK : _URC_NO_REASON;
}

Slot* claim_slot() {
  for (std::size_t index = next_slot++; index < slots.size(); index = next_slot++) {
    Slot::State expected = Slot::vacant;
    if (!slots[index].state.compare_exchange_strong(expected, Slot::filling)) continue;
    slots_used.raise_to(index + 1);
    return &slots[index];
  }
  return nullptr;
}

void on_signal(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER) return;
  const int errno_before = errno;
  const auto periods = static_cast<std::uint32_t>(1 + info->si_overrun);
  if (Slot* slot = claim_slot()) {
    slot->thread = static_cast<std::uint32_t>(info->si_value.sival_int);
    slot->path = core::host().path_now();
    slot->periods = periods;
    slot->addresses[0] = interrupted_at(context);
    slot->depth = 1;
    Walk walk{slot};
    if (wants_callers && !is_delicate(slot->addresses[0])) _Unwind_Backtrace(step, &walk);
    slot->state = Slot::full;
  } else {
    dropped += periods;
  }
  errno = errno_before;
}

void find_delicate_code() {
  auto* range = delicate.begin();
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  void* loader = reinterpret_cast<void*>(::getauxval(AT_BASE));
  for (void* inside : {::dlsym(RTLD_DEFAULT, "_Unwind_Backtrace"), loader}) {
    if (const auto module = symbols::module_at(inside)) *range++ = {module->begin, module->end};
  }
  // The loader's lock is in the unwinder's way only before glibc 2.35.
  if (::dlsym(RTLD_DEFAULT, "_dl_find_object") != nullptr) return;
  for (const char* name : {"dl_iterate_phdr", "pthread_mutex_lock", "pthread_mutex_unlock"}) {
    const auto start = reinterpret_cast<std::uintptr_t>(::dlsym(RTLD_DEFAULT, name));
    constexpr std::uintptr_t with_helpers = 0x1000;  // they have no symbols, and lie close by
    *range++ = {start - with_helpers, start + with_helpers};
  }
}

}  // namespace

void install_handler() {
  struct sigaction action {};
  ::sigaction(sample_signal, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
    throw std::runtime_error("the program has a handler for SIGURG, which the sampler needs");
  }
  find_delicate_code();
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_NO_REASON; },
                    nullptr);  // sets itself up
  action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  ::sigfillset(&action.sa_mask);
  ::sigaction(sample_signal, &action, nullptr);
}

void capture_callers(bool on) { wants_callers = on; }

std::uint64_t drain(const std::function<void(const Sample&)>& visit) {
  for (Slot& slot : std::span(slots).first(slots_used.get())) {
    if (slot.state != Slot::full) continue;
    visit({slot.thread, slot.path, slot.periods, std::span(slot.addresses).first(slot.depth)});
    slot.state = Slot::vacant;
  }
  next_slot = 0;
  return dropped.exchange(0);
}

}  // namespace sonde::sampler
