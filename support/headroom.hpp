// How much disk space or memory a guest must leave to its host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace sonde::support {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// What stays free is `times` the bytes that the guest has taken, within `least` and `most`. The
/// default asks for nothing.
struct Headroom {
  std::uint64_t least = 0;
  std::uint64_t times = 0;
  std::uint64_t most = 0;

  [[nodiscard]] bool allows(std::uint64_t taken, std::uint64_t more, std::uint64_t free) const {
    return most == 0 ||
           (more <= free && free - more >= std::clamp(times * (taken + more), least, most));
  }
};

constexpr const char* too_little_disk_space = "too little disk space would be left for the program";

/// The bytes that this user can still write to the file system of a descriptor, also by the quotas
/// that the kernel knows. 0 if it can take hardly any more files, and `unlimited` if it does not
/// say.
std::uint64_t free_on_disk(int fd) noexcept;

/// By `ulimit -f`.
std::uint64_t largest_file() noexcept;

}  // namespace sonde::support
