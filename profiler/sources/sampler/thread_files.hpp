// What the kernel tells of a thread in /proc/self/task. Reading it does not wake the thread. These
// functions open files, and do not call the host's allocator.
#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <optional>

#include "support/quiet_thread.hpp"
#include "symbols/unwinder.hpp"

namespace sonde::sampler {

class ThreadFiles {
 public:
  explicit ThreadFiles(pid_t id) : id_(id) {}

  enum class State : std::uint8_t { runnable, blocked, ended, of_sonde };

  State state() {
    const std::string_view text = read("stat");  // as in `42 (name) S 1 ...`
    const std::size_t open = text.find('(');
    const std::size_t close = text.rfind(") ");
    if (close == text.npos || close + 2 >= text.size()) return State::ended;
    if (id_ != ::getpid() && text.substr(open + 1, close - open - 1) == support::quiet_name)
      return State::of_sonde;
    const char letter = text[close + 2];
    if (letter == 'Z' || letter == 'X') return State::ended;
    return letter == 'R' ? State::runnable : State::blocked;
  }

  /// Of a blocked thread: nothing if it has woken up, and all zero if the system does not tell.
  std::optional<symbols::Registers> registers() {
    const std::string_view text = read("syscall");  // it ends with the stack and the instruction
    if (text.starts_with("running")) return std::nullopt;
    const std::size_t last = text.rfind(" 0x");
    const std::size_t before = text.substr(0, last).rfind(" 0x");
    if (before == text.npos) return symbols::Registers{};
    // The instruction after a system call may be another function's, or have another rule.
    const bool is_in_call = !text.starts_with('-');
    return symbols::Registers{number(text.substr(last + 3), 16) - (is_in_call ? 1 : 0),
                              number(text.substr(before + 3), 16)};
  }

  /// How long the thread has been ready to run and had no core, up to when it last got one. Nothing
  /// if the system does not count that.
  std::optional<std::uint64_t> run_delay_ns() {
    const std::string_view text = read("schedstat");  // time on a core, time waiting, turns
    if (text.empty() || text.starts_with("0 0 0")) return std::nullopt;
    return number(text.substr(text.find(' ') + 1), 10);
  }

 private:
  static std::uint64_t number(std::string_view text, int base) {
    std::uint64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value, base);
    return value;
  }

  /// The start of the file, until the next call; empty if it cannot be read.
  std::string_view read(const char* name) {
    std::array<char, 64> path{};
    fmt::format_to_n(path.data(), path.size() - 1, "/proc/self/task/{}/{}", id_, name);
    const long fd = ::syscall(SYS_openat, AT_FDCWD, path.data(), O_RDONLY | O_CLOEXEC);
    if (fd < 0) return {};
    const long bytes = ::syscall(SYS_read, fd, text_.data(), text_.size());
    ::syscall(SYS_close, fd);
    return {text_.data(), static_cast<std::size_t>(std::max(bytes, 0L))};
  }

  pid_t id_;
  std::array<char, 256> text_{};
};

}  // namespace sonde::sampler
