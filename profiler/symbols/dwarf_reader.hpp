// The numbers and pointers of .eh_frame, as the Linux Standard Base encodes them.
#pragma once

#include "symbols/safe_memory.hpp"

namespace sonde::symbols {

/// Reads forward from an address. After a failure, it reads zeros.
class DwarfReader {
 public:
  DwarfReader(SafeMemory& memory, std::uintptr_t address) : at(address), memory_(memory) {}

  [[nodiscard]] bool has_failed() const { return has_failed_; }

  template <class T>
  T fixed() {
    T value{};
    has_failed_ = has_failed_ || !memory_.read(at, value);
    at += sizeof value;
    return value;
  }
  std::uint8_t byte() { return fixed<std::uint8_t>(); }
  std::uint64_t uleb() { return leb(false); }
  std::int64_t sleb() { return static_cast<std::int64_t>(leb(true)); }

  /// The low four bits of a DW_EH_PE encoding, which give the form of a number.
  std::uint64_t number(std::uint8_t encoding) {
    switch (encoding & 0x0FU) {
      case 0x01:
        return uleb();
      case 0x02:
        return fixed<std::uint16_t>();
      case 0x03:
        return fixed<std::uint32_t>();
      case 0x09:
        return sleb();
      case 0x0A:
        return fixed<std::int16_t>();
      case 0x0B:
        return fixed<std::int32_t>();
      default:
        return fixed<std::uint64_t>();
    }
  }

  /// An absolute address, or one that is relative to where it is stored.
  std::uintptr_t pointer(std::uint8_t encoding) {
    constexpr unsigned relative_to_itself = 0x10;
    const std::uintptr_t base = (encoding & 0x70U) == relative_to_itself ? at : 0;
    return base + number(encoding);
  }

  std::uintptr_t at;

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 0x7FU) << shift;
      if ((part & 0x80U) != 0) continue;
      const bool is_negative = is_signed && (part & 0x40U) != 0 && shift + 7 < 64;
      return is_negative ? value | ~std::uint64_t{0} << (shift + 7) : value;
    }
    has_failed_ = true;
    return 0;
  }

  SafeMemory& memory_;
  bool has_failed_ = false;
};

}  // namespace sonde::symbols
