// Reading addresses that may be garbage, as on a stack that is being switched.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <ctime>

namespace sonde::symbols {

/// It asks the kernel before it touches a page, and remembers one run of readable pages. So it is
/// for one walk, or for memory that stays mapped. Safe in a signal handler, but it changes errno.
class SafeMemory {
 public:
  /// False, and `value` is left as it is, if the address cannot be read.
  template <class T>
  [[gnu::no_sanitize("address", "thread")]] bool read(std::uintptr_t address, T& value) {
    const bool is_known = address >= begin_ && address < end_ && end_ - address >= sizeof(T);
    if (!is_known && !(probe(address) && probe(address + sizeof(T) - 1))) return false;
    struct [[gnu::packed, gnu::may_alias]] Unaligned {
      T value;
    };
    value =
        reinterpret_cast<const Unaligned*>(address)->value;  // NOLINT(performance-no-int-to-ptr)
    return true;
  }

 private:
  static constexpr std::uintptr_t smallest_page = 4096;

  bool probe(std::uintptr_t address) {
    if (address >= begin_ && address < end_) return true;
    const std::uintptr_t page = address / smallest_page * smallest_page;
    // To wait for no time on a futex, the kernel only has to read its word.
    constexpr unsigned unlikely_word = 0x5A3C96E1;
    const timespec no_time{};
    const bool is_readable =
        ::syscall(SYS_futex, page, FUTEX_WAIT_PRIVATE, unlikely_word, &no_time) == 0 ||
        errno == EAGAIN || errno == ETIMEDOUT;
    if (!is_readable) return false;
    if (page != end_) begin_ = page;
    end_ = page + smallest_page;
    return true;
  }

  std::uintptr_t begin_ = 0;
  std::uintptr_t end_ = 0;
};

/// A SafeMemory for objects on the heap, which remembers several pages that lie far apart.
class ScatteredMemory {
 public:
  template <class T>
  bool read(std::uintptr_t address, T& value) {
    return pages_[(address >> 12U) % pages_.size()].read(address, value);
  }

 private:
  std::array<SafeMemory, 23> pages_;
};

/// Reads the numbers and pointers of .eh_frame, as the Linux Standard Base encodes them, forward
/// from an address. After a failure, it reads zeros.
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
