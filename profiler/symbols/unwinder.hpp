// Walks a call stack without trusting it. The unwinders of libgcc and libunwind read whatever a
// stack points to, and take the loader's lock or open descriptors, so a signal handler that uses
// them can crash or hang a correct program.
#pragma once

#include <ucontext.h>

#include <array>
#include <atomic>
#include <bit>
#include <span>

#include "symbols/call_frames.hpp"
#include "symbols/modules.hpp"
#include "symbols/safe_memory.hpp"

namespace sonde::symbols {

/// The state of one frame.
struct Registers {
  std::uintptr_t address = 0;  ///< of the present instruction; in a caller, inside the call
  std::uintptr_t stack_pointer = 0;
  std::uintptr_t frame_pointer = 0;  ///< 0 if unknown
  std::uintptr_t link = 0;           ///< a return address that is still in its register, or 0

  static Registers of(const ucontext_t& context);
};

/// It takes no lock and allocates nothing, and remembers the rule of each address, so that a frame
/// that was seen before costs a few loads. Any thread and any signal handler may call step().
class Unwinder {
 public:
  enum class Step : std::uint8_t { to_caller, at_outermost, failed };

  /// Moves `frame` to its caller's. It changes errno.
  Step step(Registers& frame, SafeMemory& stack);

  /// Finds modules through _dl_find_object from now on, if the C library has it (glibc 2.35).
  void ask_the_loader();
  /// Call this when modules have come or gone: it forgets the rules, and without the loader's help
  /// it finds modules in this list. One thread at a time.
  void set_modules(std::span<const Extent> modules);

 private:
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

  FrameRule rule_at(std::uintptr_t address);
  [[nodiscard]] std::uintptr_t frame_index_of(std::uintptr_t address) const;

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
