// DWARF's call frame information, as a loaded module has it in .eh_frame: how to get from a
// function's frame to its caller's.
#pragma once

#include <cstdint>

namespace sonde::symbols {

/// What holds at one instruction. Only the stack pointer, the frame pointer and the return address
/// are followed, which is all that compiled code needs outside a few prologues.
struct FrameRule {
  /// Where the canonical frame address (CFA), which is the caller's stack pointer, comes from.
  enum class Base : std::uint8_t {
    unknown,
    stack_pointer,     ///< plus `cfa_offset`
    frame_pointer,     ///< plus `cfa_offset`
    at_frame_pointer,  ///< stored at the frame pointer plus `cfa_offset`: a realigned stack
    signal_context,    ///< the frame is the kernel's, and has the registers of interrupted code
  };
  /// Where the caller's value of a register is.
  enum class Saved : std::uint8_t { unchanged, at_cfa, at_frame_pointer, undefined, unknown };

  std::int32_t cfa_offset = 0;
  std::int32_t frame_pointer_offset = 0;
  std::int32_t return_address_offset = 0;
  Base base = Base::unknown;
  Saved frame_pointer = Saved::unchanged;
  Saved return_address = Saved::unchanged;  ///< undefined in a thread's outermost frame
  std::uint8_t padding = 0;
};

/// `index` is the address of the module's .eh_frame_hdr. It may be stale or damaged: every read is
/// checked, and the base is then unknown. Safe in a signal handler, but it changes errno.
FrameRule frame_rule_at(std::uintptr_t address, std::uintptr_t index);

/// Where the function at an address begins, or 0. `index` is as for frame_rule_at().
std::uintptr_t start_of_function_at(std::uintptr_t address, std::uintptr_t index);

}  // namespace sonde::symbols
