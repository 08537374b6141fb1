// Walks a call stack without trusting it. The unwinders of libgcc and libunwind read whatever a
// stack points to, and take the loader's lock or open descriptors, so a signal handler that uses
// them can crash or hang a correct program.
#pragma once

#include <dlfcn.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <span>
#include <utility>

#include "support/loader.hpp"
#include "symbols/call_frames.hpp"
#include "symbols/modules.hpp"
#include "symbols/safe_memory.hpp"

namespace sonde::symbols {

/// The state of one frame.
struct Registers {
  std::uintptr_t address = 0;  ///< of the present instruction; in a caller, inside the call
  std::uintptr_t stack_pointer = 0;
  std::uintptr_t frame_pointer = 0;     ///< 0 if unknown
  std::uintptr_t link = 0;              ///< a return address that is still in its register, or 0
  std::uintptr_t frame_pointer_at = 0;  ///< where `frame_pointer` was read from, or 0

  static Registers of(const ucontext_t& context) {
    const mcontext_t& saved = context.uc_mcontext;
#if defined(__x86_64__)
    const auto value = [&](int which) { return static_cast<std::uintptr_t>(saved.gregs[which]); };
    return {value(REG_RIP), value(REG_RSP), value(REG_RBP)};
#elif defined(__aarch64__)
    return {saved.pc, saved.sp, saved.regs[29], saved.regs[30]};
#else  // POWER
    return {saved.gp_regs[32], saved.gp_regs[1], saved.gp_regs[31], saved.gp_regs[36]};
#endif
  }
};

/// It takes no lock and allocates nothing, and remembers the rule of each address, so that a frame
/// that was seen before costs a few loads. Any thread and any signal handler may call step().
class Unwinder {
 public:
  enum class Step : std::uint8_t { to_caller, at_outermost, failed };

  /// Moves `frame` to its caller's. It changes errno. `stack` reads as a SafeMemory does. It calls
  /// `relies_on(address, value)` for each word of memory that decides the way; the address is 0 if
  /// something else does.
  Step step(Registers& frame, auto& stack, auto relies_on) {
    const FrameRule rule = rule_at(frame.address);
    if (rule.return_address == Saved::undefined) return Step::at_outermost;
    if (rule.base == Base::unknown) return Step::failed;
    if (rule.base == Base::signal_context) {
      relies_on(0, 0);
      return leave_signal_frame(frame, stack) ? Step::to_caller : Step::failed;
    }
    // Elsewhere that register may hold any variable.
    if (rule.base != Base::stack_pointer || rule.frame_pointer == Saved::at_frame_pointer)
      relies_on(frame.frame_pointer_at, frame.frame_pointer);
    auto cfa = rule.base == Base::stack_pointer ? frame.stack_pointer : frame.frame_pointer;
    cfa += rule.cfa_offset;
    if (rule.base == Base::at_frame_pointer) {
      const std::uintptr_t place = std::exchange(cfa, 0);
      stack.read(place, cfa);
      relies_on(place, cfa);
    }
    // Callers lie higher, so that no walk goes in circles. Only a leaf may have no frame at all.
    if (cfa < frame.stack_pointer + (frame.link == 0 ? 1 : 0)) return Step::failed;
    // Replaces a register's value by the caller's, or by 0, and `place` by where that was stored.
    const auto restore = [&](std::uintptr_t& value, std::uintptr_t& place, Saved where,
                             std::int32_t offset) {
      if (where == Saved::unchanged) return;
      place = where == Saved::at_cfa             ? cfa + offset
              : where == Saved::at_frame_pointer ? frame.frame_pointer + offset
                                                 : 0;
      value = 0;
      if (place != 0) stack.read(place, value);
    };
    std::uintptr_t back = frame.link;
    std::uintptr_t back_at = 0;
    restore(back, back_at, rule.return_address, rule.return_address_offset);
    relies_on(back_at, back);
    if (back == 0) return Step::failed;
    restore(frame.frame_pointer, frame.frame_pointer_at, rule.frame_pointer,
            rule.frame_pointer_offset);
    frame = {without_signature(back) - 1, cfa, frame.frame_pointer, 0, frame.frame_pointer_at};
    return Step::to_caller;
  }
  Step step(Registers& frame, auto& stack) {
    return step(frame, stack, [](std::uintptr_t /*address*/, std::uintptr_t /*value*/) {});
  }

  bool needs_frame_pointer(std::uintptr_t address) {
    return rule_at(address).base == Base::frame_pointer;
  }

  /// Where the function at an address begins; 0 if it has no unwind table.
  [[nodiscard]] std::uintptr_t function_at(std::uintptr_t address) const {
    const std::uintptr_t index = frame_index_of(address);
    return index != 0 ? start_of_function_at(address, index) : 0;
  }

  /// Finds modules through _dl_find_object from now on, if the C library has it (glibc 2.35).
  void ask_the_loader() {
    find_object_ =
        reinterpret_cast<FindObject*>(support::find_symbol(RTLD_DEFAULT, "_dl_find_object"));
  }

  /// Call this when modules have come or gone: it forgets the rules, and without the loader's help
  /// it finds modules in this list. One thread at a time.
  void set_modules(std::span<const Extent> modules) {
    const std::size_t count = std::min(modules.size(), modules_.size());
    for (std::size_t index = 0; index < count; ++index) {
      modules_[index].begin = modules[index].begin;
      modules_[index].end = modules[index].end;
      modules_[index].frame_index = modules[index].frame_index;
    }
    module_count_ = count;
    ++epoch_;
  }

 private:
  using Base = FrameRule::Base;
  using Saved = FrameRule::Saved;
  using Words = std::array<std::uint64_t, 2>;

  static constexpr auto relaxed = std::memory_order_relaxed;
  static constexpr std::uint64_t golden = 0x9E3779B97F4A7C15U;

  static std::uint64_t check_of(std::uint64_t key, const Words& rule) {
    return key ^ (rule[0] * golden + rule[1]) * golden;
  }

  /// Arm's pointer authentication keeps a signature in the high bits of a return address.
  static std::uintptr_t without_signature(std::uintptr_t address) {
#if defined(__aarch64__)
    address &= (std::uintptr_t{1} << 48U) - 1;
#endif
    return address;
  }

  /// The stack pointer of a signal's frame points to the context that the kernel saved.
  static bool leave_signal_frame([[maybe_unused]] Registers& frame, [[maybe_unused]] auto& stack) {
#if defined(__x86_64__)
    const std::uintptr_t saved = frame.stack_pointer + offsetof(ucontext_t, uc_mcontext.gregs);
    return stack.read(saved + REG_RIP * sizeof(greg_t), frame.address) &&
           stack.read(saved + REG_RSP * sizeof(greg_t), frame.stack_pointer) &&
           stack.read(saved + REG_RBP * sizeof(greg_t), frame.frame_pointer);
#else
    return false;
#endif
  }

  /// `check` is the address, the epoch and the rule in one, so that a torn entry matches nothing.
  struct alignas(32) Remembered {
    std::atomic<std::uint64_t> check;
    std::array<std::atomic<std::uint64_t>, 2> rule;
  };
  struct KnownModule {
    std::atomic<std::uintptr_t> begin;
    std::atomic<std::uintptr_t> end;
    std::atomic<std::uintptr_t> frame_index;
  };
  using FindObject = int(std::uintptr_t address, void* result);

  FrameRule rule_at(std::uintptr_t address) {
    Remembered& entry = cache_[address * golden >> (64 - cache_bits)];
    const std::uint64_t key = address ^ epoch_.load(relaxed) * golden;
    Words words{entry.rule[0].load(relaxed), entry.rule[1].load(relaxed)};
    if (entry.check.load(relaxed) == check_of(key, words)) [[likely]]
      return std::bit_cast<FrameRule>(words);
    const std::uintptr_t index = frame_index_of(address);
    if (index == 0) return {};
    const FrameRule rule = frame_rule_at(address, index);
    words = std::bit_cast<Words>(rule);
    entry.rule[0].store(words[0], relaxed);
    entry.rule[1].store(words[1], relaxed);
    entry.check.store(check_of(key, words), relaxed);
    return rule;
  }

  [[nodiscard]] std::uintptr_t frame_index_of(std::uintptr_t address) const {
    if (FindObject* find_object = find_object_.load(relaxed)) {
      // Words of struct dl_find_object, which older headers lack. Zeroing them would call memset.
      std::array<std::uintptr_t, 16> found;
      constexpr std::size_t eh_frame = 4;
      return find_object(address, found.data()) == 0 ? found[eh_frame] : 0;
    }
    for (const KnownModule& module : std::span(modules_).first(module_count_.load(relaxed))) {
      if (address >= module.begin.load(relaxed) && address < module.end.load(relaxed))
        return module.frame_index.load(relaxed);
    }
    return 0;
  }

  static constexpr unsigned cache_bits = 13;
  // The signal handlers of all threads read and write the cache, and read the other members while
  // set_modules() writes them. A torn value does no harm, since SafeMemory checks every read.
  std::array<Remembered, 1U << cache_bits> cache_{};
  std::atomic<std::uint64_t> epoch_{0};
  std::atomic<FindObject*> find_object_{nullptr};
  std::array<KnownModule, 2048> modules_{};
  std::atomic<std::size_t> module_count_{0};
};

}  // namespace sonde::symbols
