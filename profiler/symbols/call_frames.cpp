#include "symbols/call_frames.hpp"

#include <array>

#include "symbols/safe_memory.hpp"

namespace sonde::symbols {
namespace {

using Base = FrameRule::Base;
using Saved = FrameRule::Saved;

// DWARF's numbers for the registers.
#if defined(__x86_64__)
constexpr unsigned stack_register = 7;
constexpr unsigned frame_register = 6;
#elif defined(__aarch64__)
constexpr unsigned stack_register = 31;
constexpr unsigned frame_register = 29;
#else  // POWER
constexpr unsigned stack_register = 1;
constexpr unsigned frame_register = 31;
#endif

/// A common information entry (CIE): what the entries of many functions share.
struct Common {
  std::uint64_t code_unit = 1;
  std::int64_t data_unit = 1;
  std::uint64_t return_register = 0;
  std::uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  std::uintptr_t instructions = 0;
  std::uintptr_t end = 0;  ///< 0 if the entry could not be read
};

/// Reads an entry's length. An absurd length, as in stale memory, makes the entry empty.
std::uintptr_t end_of_entry(DwarfReader& in) {
  constexpr std::uint32_t longest = 1U << 20U;
  const auto length = in.fixed<std::uint32_t>();
  return in.at + (length < longest ? length : 0);
}

Common read_common(DwarfReader in) {
  Common common;
  const std::uintptr_t end = end_of_entry(in);
  if (in.fixed<std::uint32_t>() != 0) return {};
  const std::uint8_t version = in.byte();
  DwarfReader letters = in;
  while (in.at < end && in.byte() != 0) continue;
  common.code_unit = in.uleb();
  common.data_unit = in.sleb();
  common.return_register = version == 1 ? in.byte() : in.uleb();
  common.has_augmentation_data = letters.byte() == 'z';
  const std::uint64_t data_bytes = common.has_augmentation_data ? in.uleb() : 0;
  common.instructions = in.at + data_bytes;
  for (std::uint8_t letter = 1; common.has_augmentation_data && letter != 0 && letters.at < end;) {
    letter = letters.byte();
    if (letter == 'R') common.pointer_encoding = in.byte();
    if (letter == 'P') in.number(in.byte());
    if (letter == 'L') in.byte();
    if (letter == 'S') common.is_signal_frame = true;
  }
  common.end = in.has_failed() ? 0 : end;
  return common;
}

/// The address of the last frame description entry (FDE) that starts at or before `address`, or 0.
std::uintptr_t find_entry(SafeMemory& memory, std::uintptr_t address, std::uintptr_t index) {
  constexpr std::uint8_t offsets_from_index = 0x3B;  // which every linker writes
  DwarfReader in(memory, index);
  const std::uint8_t version = in.byte();
  const std::uint8_t section_encoding = in.byte();
  const std::uint8_t count_encoding = in.byte();
  if (version != 1 || in.byte() != offsets_from_index) return 0;
  in.number(section_encoding);
  std::uint64_t count = in.number(count_encoding);
  std::uintptr_t found = 0;
  for (std::uintptr_t first = in.at; count > 0 && !in.has_failed();) {
    in.at = first + count / 2 * 2 * sizeof(std::int32_t);
    if (index + in.fixed<std::int32_t>() > address) {
      count /= 2;
    } else {
      found = index + in.fixed<std::int32_t>();
      first = in.at;
      count -= count / 2 + 1;
    }
  }
  return in.has_failed() ? 0 : found;
}

/// Carries out the instructions of section 6.4.2 of DWARF 5, up to one address.
class Interpreter {
 public:
  Interpreter(const Common& common, std::uintptr_t function, std::uintptr_t target)
      : common_(common), location_(function), target_(target) {}

  /// False for instructions that make no sense.
  bool run(DwarfReader in, std::uintptr_t end) {
    while (in.at < end && location_ <= target_) {
      if (!step(in) || in.has_failed()) return false;
    }
    initial_ = rule_;  // after the first run, the rule of the common entry
    return true;
  }

  [[nodiscard]] const FrameRule& rule() const { return rule_; }

 private:
  // DW_CFA_..., in runs of consecutive numbers.
  enum { nop, set_loc, advance_loc1, advance_loc2, advance_loc4 };
  enum { offset_extended = 0x05, restore_extended, undefined, same_value, in_register };
  enum { remember_state = 0x0A, restore_state };
  enum { def_cfa = 0x0C, def_cfa_register, def_cfa_offset, def_cfa_expression, expression };
  enum { offset_extended_sf = 0x11, def_cfa_sf, def_cfa_offset_sf };
  enum { val_offset = 0x14, val_offset_sf, val_expression };
  enum { negate_ra_state = 0x2D, args_size };
  enum { advance_loc = 0x40, offset = 0x80, restore = 0xC0 };  // with an operand in the low bits
  enum Operation : std::uint8_t { deref = 0x06, lit0 = 0x30, breg0 = 0x70 };  // DW_OP_...

  bool step(DwarfReader& in) {
    const std::uint8_t code = in.byte();
    const unsigned low = code & 0x3FU;
    switch (code < advance_loc ? code : code & 0xC0U) {
      case advance_loc:
        return advance(low);
      case advance_loc1:
        return advance(in.byte());
      case advance_loc2:
        return advance(in.fixed<std::uint16_t>());
      case advance_loc4:
        return advance(in.fixed<std::uint32_t>());
      case set_loc:
        location_ = in.pointer(common_.pointer_encoding);
        return true;
      case offset:
        return save(low, Saved::at_cfa, scaled(in.uleb()));
      case restore:
        return reset(low);
      case remember_state:
        if (depth_ == remembered_.size()) return false;
        remembered_[depth_++] = rule_;
        return true;
      case restore_state:
        if (depth_ == 0) return false;
        rule_ = remembered_[--depth_];
        return true;
      case def_cfa_offset:
        return set_cfa(rule_.base, in.uleb());
      case def_cfa_offset_sf:
        return set_cfa(rule_.base, scaled(in.sleb()));
      case def_cfa_expression:
        return set_cfa_by_expression(in);
      case args_size:
        in.uleb();
        return true;
      case nop:
      case negate_ra_state:
        return true;
      default:
        return step_on_register(code, in.uleb(), in);
    }
  }

  bool step_on_register(std::uint8_t code, std::uint64_t number, DwarfReader& in) {
    switch (code) {
      case offset_extended:
        return save(number, Saved::at_cfa, scaled(in.uleb()));
      case offset_extended_sf:
        return save(number, Saved::at_cfa, scaled(in.sleb()));
      case restore_extended:
        return reset(number);
      case undefined:
        return save(number, Saved::undefined);
      case same_value:
        return save(number, Saved::unchanged);
      case in_register:
      case val_offset:
      case val_offset_sf:
        in.uleb();
        return save(number, Saved::unknown);
      case def_cfa:
        return set_cfa(base_of(number), in.uleb());
      case def_cfa_sf:
        return set_cfa(base_of(number), scaled(in.sleb()));
      case def_cfa_register:
        return set_cfa(base_of(number), rule_.cfa_offset);
      case expression:
      case val_expression: {
        DwarfReader body = skip_expression(in);
        const bool is_by_frame = code == expression && body.byte() == breg0 + frame_register;
        const std::int64_t distance = body.sleb();
        const bool is_known = is_by_frame && body.at == in.at;
        return save(number, is_known ? Saved::at_frame_pointer : Saved::unknown, distance);
      }
      default:
        return false;
    }
  }

  /// Compilers and linkers write only two expressions: for a realigned stack, and for the stubs of
  /// the PLT.
  bool set_cfa_by_expression(DwarfReader& in) {
    DwarfReader body = skip_expression(in);
    const std::uint8_t first = body.byte();
    const std::int64_t distance = body.sleb();
    if (first == breg0 + frame_register && body.byte() == deref && body.at == in.at)
      return set_cfa(Base::at_frame_pointer, distance);
    // rsp + distance + ((rip & 15) >= pushed_from ? 8 : 0)
    constexpr std::uint32_t low_bits_of_rip = 0x1A3F0080;
    if (first != breg0 + stack_register || body.fixed<std::uint32_t>() != low_bits_of_rip)
      return set_cfa(Base::unknown, 0);
    const unsigned pushed_from = body.byte() - lit0;
    return set_cfa(Base::stack_pointer, distance + (target_ % 16 >= pushed_from ? 8 : 0));
  }

  /// Returns a reader of the expression.
  static DwarfReader skip_expression(DwarfReader& in) {
    const auto bytes = static_cast<std::uint16_t>(in.uleb());
    const DwarfReader body = in;
    in.at += bytes;
    return body;
  }

  static Base base_of(std::uint64_t number) {
    if (number == stack_register) return Base::stack_pointer;
    return number == frame_register ? Base::frame_pointer : Base::unknown;
  }

  // Distances are unsigned here, so that garbage wraps around.
  [[nodiscard]] std::uint64_t scaled(std::uint64_t units) const {
    return units * common_.data_unit;
  }

  bool advance(std::uint64_t units) {
    location_ += units * common_.code_unit;
    return true;
  }

  bool set_cfa(Base base, std::uint64_t distance) {
    rule_.base = base;
    rule_.cfa_offset = static_cast<std::int32_t>(distance);
    return true;
  }

  bool save(std::uint64_t number, Saved where, std::uint64_t distance = 0) {
    if (number == frame_register) {
      rule_.frame_pointer = where;
      rule_.frame_pointer_offset = static_cast<std::int32_t>(distance);
    } else if (number == common_.return_register) {
      rule_.return_address = where;
      rule_.return_address_offset = static_cast<std::int32_t>(distance);
    }
    return true;
  }

  bool reset(std::uint64_t number) {
    return number == frame_register
               ? save(number, initial_.frame_pointer, initial_.frame_pointer_offset)
               : save(number, initial_.return_address, initial_.return_address_offset);
  }

  const Common& common_;
  std::uintptr_t location_;
  std::uintptr_t target_;
  FrameRule rule_;
  FrameRule initial_;
  std::array<FrameRule, 4> remembered_;
  std::size_t depth_ = 0;
};

/// The head of the entry (FDE) for the function at an address.
struct Entry {
  Entry(SafeMemory& memory, std::uintptr_t address, std::uintptr_t index)
      : in(memory, find_entry(memory, address, index)), end(end_of_entry(in)) {
    const std::uintptr_t link = in.at;
    common = read_common({memory, link - in.fixed<std::uint32_t>()});
    function = in.pointer(common.pointer_encoding);
    const std::uint64_t length = in.number(common.pointer_encoding);
    is_found = !in.has_failed() && common.end != 0 && address - function < length;
  }

  DwarfReader in;  ///< of the rest
  std::uintptr_t end;
  Common common;
  std::uintptr_t function = 0;  ///< where it begins
  bool is_found = false;
};

}  // namespace

std::uintptr_t start_of_function_at(std::uintptr_t address, std::uintptr_t index) {
  SafeMemory memory;
  const Entry entry(memory, address, index);
  return entry.is_found ? entry.function : 0;
}

FrameRule frame_rule_at(std::uintptr_t address, std::uintptr_t index) {
  SafeMemory memory;
  auto [in, end, common, function, is_found] = Entry(memory, address, index);
  if (!is_found) return {};
  if (common.is_signal_frame) return {.base = Base::signal_context};
  const std::uint64_t data_bytes = common.has_augmentation_data ? in.uleb() : 0;
  in.at += data_bytes;
  Interpreter interpreter(common, function, address);
  const bool is_good =
      interpreter.run({memory, common.instructions}, common.end) && interpreter.run(in, end);
  return is_good ? interpreter.rule() : FrameRule{};
}

}  // namespace sonde::symbols
