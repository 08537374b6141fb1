// The few fields of a machine instruction that tell what it does and what it waits for. NVIDIA does
// not document them. They were read off nvdisasm's output, for compute capabilities 7.5 to 12.0.
#pragma once

#include <cstdint>
#include <optional>

#include "model/insides.hpp"

namespace sonde::cuda {

using model::inside::Operation;

struct Instruction {
  static constexpr std::uint64_t size = 16;

  std::uint64_t low = 0;
  std::uint64_t high = 0;

  /// A field that lies within one half.
  [[nodiscard]] constexpr std::uint32_t bits(unsigned first, unsigned count) const {
    return static_cast<std::uint32_t>(((first < 64 ? low : high) >> first % 64) &
                                      ((std::uint64_t{1} << count) - 1));
  }
  [[nodiscard]] constexpr std::uint32_t opcode() const { return bits(0, 9); }
  [[nodiscard]] constexpr std::uint32_t target_register() const { return bits(16, 8); }

  /// The scoreboards that it holds until its result has come or its operands have been read, and
  /// those that it waits for: a bit for each of the six.
  [[nodiscard]] constexpr std::uint32_t holds() const {
    return ((1U << bits(110, 3)) | (1U << bits(113, 3))) & 0x3fU;
  }
  [[nodiscard]] constexpr std::uint32_t awaits() const { return bits(116, 6); }

  [[nodiscard]] constexpr bool is_call() const { return opcode() == 0x144; }
  [[nodiscard]] constexpr bool is_branch() const { return opcode() == 0x147; }
  [[nodiscard]] constexpr bool is_indirect_branch() const { return opcode() == 0x149; }
  [[nodiscard]] constexpr bool is_conditional() const { return bits(12, 4) != 7; }
  /// A branch or an exit.
  [[nodiscard]] constexpr bool may_leave() const {
    return is_branch() || is_indirect_branch() || opcode() == 0x14d;
  }

  /// How many instructions a branch skips. `major` is of the compute capability.
  [[nodiscard]] constexpr std::int64_t jump(unsigned major) const {
    const std::int64_t upper = static_cast<std::int64_t>(low) >> 34U;
    return (major >= 9 ? upper * 256 + bits(16, 8) : upper) / 4;
  }

  /// The register of which a special function is taken, unless its operand is a constant.
  [[nodiscard]] constexpr std::optional<std::uint32_t> operand_register() const {
    return bits(9, 3) == 1 ? std::optional(bits(32, 8)) : std::nullopt;
  }

  /// What one thread loads or stores.
  [[nodiscard]] constexpr std::uint32_t bytes() const {
    constexpr std::array<std::uint32_t, 8> of_code{1, 1, 2, 2, 4, 8, 16, 16};
    const Operation what = operation(9);
    const bool has_code = (opcode() >= 0x180 && opcode() <= 0x188) || opcode() == 0x1ae;
    if (has_code) return what == Operation::other ? 0 : of_code.at(bits(73, 3));
    if (opcode() == 0x03b) return 16;
    return what >= Operation::load && what <= Operation::shuffle ? 4 : 0;
  }

  [[nodiscard]] constexpr Operation operation(unsigned major) const {
    using enum Operation;
    const std::uint32_t code = opcode();
    const auto is_any = [code](auto... codes) { return ((code == std::uint32_t(codes)) || ...); };
    if (is_any(0x020, 0x021, 0x023)) return fp32;                           // FMUL FADD FFMA
    if (is_any(0x028, 0x029, 0x02a, 0x02b)) return fp64;                    // DMUL DADD DSETP DFMA
    if (is_any(0x037, 0x03c, 0x03f)) return tensor;                         // IMMA HMMA DMMA
    if (is_any(0x108)) return special;                                      // MUFU
    if (is_any(0x105, 0x106, 0x107, 0x111, 0x112, 0x113)) return rounding;  // F2I I2F FRND
    if (is_any(0x110)) return precision;                                    // F2F
    if (is_any(0x102)) return check;                                        // FCHK
    if (is_any(0x180, 0x181)) {                                             // LD LDG
      const std::uint32_t order = bits(77, 4);
      return order == (major < 8 ? 11 : 10) ? poll : load;  // STRONG.SYS
    }
    if (is_any(0x1ae, 0x160, 0x166)) return load;  // LDGSTS TEX TLD
    if (is_any(0x185, 0x186)) return store;        // ST STG
    if (is_any(0x18a, 0x18b, 0x18e, 0x1a2, 0x1a3, 0x1a6, 0x1a8, 0x1a9)) return atomic;  // ATOM RED
    if (is_any(0x184, 0x188, 0x03b)) return shared;  // LDS STS LDSM
    if (is_any(0x18c, 0x18d)) return shared_atomic;  // ATOMS
    if (is_any(0x189)) return shuffle;               // SHFL
    if (is_any(0x183, 0x187)) return local;          // LDL STL
    if (is_any(0x11d)) return barrier;               // BAR
    const bool reads_clock = is_any(0x005, 0x0cb, 0x119, 0x1c3) && bits(74, 6) == 0x14;  // CS2R S2R
    return reads_clock || is_any(0x15d) ? poll : other;  // NANOSLEEP
  }
};

}  // namespace sonde::cuda
