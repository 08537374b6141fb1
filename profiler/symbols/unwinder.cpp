#include "symbols/unwinder.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>

namespace sonde::symbols {
namespace {

using Base = FrameRule::Base;
using Saved = FrameRule::Saved;
using Words = std::array<std::uint64_t, 2>;

constexpr auto relaxed = std::memory_order_relaxed;
constexpr std::uint64_t golden = 0x9E3779B97F4A7C15U;

std::uint64_t check_of(std::uint64_t key, const Words& rule) {
  return key ^ (rule[0] * golden + rule[1]) * golden;
}

/// Arm's pointer authentication keeps a signature in the high bits of a return address.
std::uintptr_t without_signature(std::uintptr_t address) {
#if defined(__aarch64__)
  address &= (std::uintptr_t{1} << 48U) - 1;
#endif
  return address;
}

/// The stack pointer of a signal's frame points to the context that the kernel saved.
bool leave_signal_frame([[maybe_unused]] Registers& frame, [[maybe_unused]] SafeMemory& stack) {
#if defined(__x86_64__)
  const std::uintptr_t saved = frame.stack_pointer + offsetof(ucontext_t, uc_mcontext.gregs);
  return stack.read(saved + REG_RIP * sizeof(greg_t), frame.address) &&
         stack.read(saved + REG_RSP * sizeof(greg_t), frame.stack_pointer) &&
         stack.read(saved + REG_RBP * sizeof(greg_t), frame.frame_pointer);
#else
  return false;
#endif
}

/// The caller's value of a register that has `value` now; 0 if it is unknown.
std::uintptr_t restored(std::uintptr_t value, Saved where, std::int32_t offset, std::uintptr_t cfa,
                        const Registers& frame, SafeMemory& stack) {
  if (where == Saved::unchanged) return value;
  value = 0;
  if (where == Saved::at_cfa) stack.read(cfa + offset, value);
  if (where == Saved::at_frame_pointer) stack.read(frame.frame_pointer + offset, value);
  return value;
}

}  // namespace

Registers Registers::of(const ucontext_t& context) {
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

Unwinder::Step Unwinder::step(Registers& frame, SafeMemory& stack) {
  const FrameRule rule = rule_at(frame.address);
  if (rule.return_address == Saved::undefined) return Step::at_outermost;
  if (rule.base == Base::unknown) return Step::failed;
  if (rule.base == Base::signal_context)
    return leave_signal_frame(frame, stack) ? Step::to_caller : Step::failed;
  std::uintptr_t cfa =
      (rule.base == Base::stack_pointer ? frame.stack_pointer : frame.frame_pointer) +
      rule.cfa_offset;
  if (rule.base == Base::at_frame_pointer && !stack.read(cfa, cfa)) return Step::failed;
  // Callers lie higher, so that no walk goes in circles. Only a leaf may have no frame at all.
  if (cfa < frame.stack_pointer + (frame.link == 0 ? 1 : 0)) return Step::failed;
  const std::uintptr_t back =
      restored(frame.link, rule.return_address, rule.return_address_offset, cfa, frame, stack);
  if (back == 0) return Step::failed;
  frame = {without_signature(back) - 1, cfa,
           restored(frame.frame_pointer, rule.frame_pointer, rule.frame_pointer_offset, cfa, frame,
                    stack)};
  return Step::to_caller;
}

FrameRule Unwinder::rule_at(std::uintptr_t address) {
  Remembered& entry = cache_[address * golden >> (64 - cache_bits)];
  const std::uint64_t key = address ^ epoch_.load(relaxed) * golden;
  Words words{entry.rule[0].load(relaxed), entry.rule[1].load(relaxed)};
  if (entry.check.load(relaxed) == check_of(key, words)) [[likely]] {
    return std::bit_cast<FrameRule>(words);
  }
  const std::uintptr_t index = frame_index_of(address);
  if (index == 0) return {};
  const FrameRule rule = frame_rule_at(address, index);
  words = std::bit_cast<Words>(rule);
  entry.rule[0].store(words[0], relaxed);
  entry.rule[1].store(words[1], relaxed);
  entry.check.store(check_of(key, words), relaxed);
  return rule;
}

std::uintptr_t Unwinder::frame_index_of(std::uintptr_t address) const {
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

void Unwinder::ask_the_loader() {
  find_object_ = reinterpret_cast<FindObject*>(::dlsym(RTLD_DEFAULT, "_dl_find_object"));
}

void Unwinder::set_modules(std::span<const Extent> modules) {
  const std::size_t count = std::min(modules.size(), modules_.size());
  for (std::size_t index = 0; index < count; ++index) {
    modules_[index].begin = modules[index].begin;
    modules_[index].end = modules[index].end;
    modules_[index].frame_index = modules[index].frame_index;
  }
  module_count_ = count;
  ++epoch_;
}

}  // namespace sonde::symbols
