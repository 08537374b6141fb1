// Reading addresses that may be garbage, as on a stack that is being switched.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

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

}  // namespace sonde::symbols
