// Finding the frame pointer of a thread that sleeps. The kernel tells only its stack pointer and
// its instruction, and code that is compiled with -O0 or -fno-omit-frame-pointer needs the third.
#pragma once

#include "symbols/unwinder.hpp"

namespace sonde::symbols {

/// For x86-64, where a frame pointer points to the word below the function's return address. The
/// local variables may still hold return addresses of earlier calls, so the search begins above the
/// room that the function's first instructions make for them.
template <class Memory>
class FramePointerSearch {
 public:
  FramePointerSearch(Unwinder& unwinder, Memory& memory) : unwinder_(unwinder), memory_(memory) {}

  /// 0 if none is found.
  std::uintptr_t find([[maybe_unused]] const Registers& frame) {
#if defined(__x86_64__)
    constexpr std::uintptr_t pushed_bytes = 48;  // the registers that a function may have to save
    constexpr std::uintptr_t farthest = 256 << 10;
    const std::uintptr_t function = unwinder_.function_at(frame.address);
    if (function == 0) return 0;
    const std::uintptr_t lowest = frame.stack_pointer + room_for_locals(function, frame.address);
    std::uintptr_t back = 0;
    for (std::uintptr_t at = lowest; at < lowest + farthest && memory_.read(at + 8, back);
         at += 8) {
      // Further up, as after alloca(), a call must not be one of another function.
      if (follows_a_call(back, at <= lowest + pushed_bytes ? 0 : function)) return at;
    }
#endif
    return 0;
  }

 private:
  template <class T>
  T read(std::uintptr_t address) {
    T value{};
    memory_.read(address, value);
    return value;
  }

  /// What the first `sub rsp, N` takes, or the first few where -fstack-clash-protection takes a
  /// page at a time.
  std::uintptr_t room_for_locals(std::uintptr_t function, std::uintptr_t reached) {
    constexpr std::uintptr_t longest_prologue = 96;
    constexpr std::uint32_t page = 4096;
    std::uintptr_t room = 0;
    for (std::uintptr_t at = function; at < std::min(reached, function + longest_prologue); ++at) {
      const auto code = read<std::uint32_t>(at);
      if (code == 0x80C48348) return room + 128;  // add rsp, -128
      // lea r11, [rsp - N] is the end of a loop over pages, whose body has one `sub`.
      if (code == 0x249C8D4C) room += -std::intptr_t{read<std::int32_t>(at + 4)} - page;
      if ((code & 0xFFFFFFU) == 0xEC8348) return room + (code >> 24U);
      if ((code & 0xFFFFFFU) != 0xEC8148) continue;
      room += read<std::uint32_t>(at + 3);
      if (read<std::uint32_t>(at + 3) != page) break;
    }
    return room;
  }

  /// With a `callee`, a call that names another function does not count.
  bool follows_a_call(std::uintptr_t back, std::uintptr_t callee) {
    constexpr std::uint8_t direct_call = 0xE8;
    if (unwinder_.function_at(back - 1) == 0) return false;
    if (read<std::uint8_t>(back - 5) == direct_call) {
      const std::uintptr_t target = back + read<std::int32_t>(back - 4);
      return callee == 0 || target == callee || is_a_stub(target);
    }
    return std::ranges::any_of(std::array{2, 3, 4, 6, 7}, [&](int length) {
      return (read<std::uint16_t>(back - length) & 0x38FFU) == 0x10FF;  // call through an operand
    });
  }

  /// Of the PLT: a jump through memory, perhaps after `endbr64` and the prefix `bnd`.
  bool is_a_stub(std::uintptr_t code) {
    if (read<std::uint32_t>(code) == 0xFA1E0FF3) code += 4;
    if (read<std::uint8_t>(code) == 0xF2) ++code;
    return read<std::uint16_t>(code) == 0x25FF;
  }

  Unwinder& unwinder_;
  Memory& memory_;
};

}  // namespace sonde::symbols
