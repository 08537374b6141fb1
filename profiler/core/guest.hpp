// How the profiler keeps out of its host's way wherever it takes locks or writes.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <string_view>

namespace sonde::core {

/// For a stay in the profiler's slow paths. It keeps errno and the floating-point flags, puts off
/// thread cancellation and floating-point traps, and turns
/// the signals of a closed pipe or a file size limit into plain errors.
class GuestScope {
 public:
  GuestScope();
  GuestScope(const GuestScope&) = delete;
  GuestScope& operator=(const GuestScope&) = delete;
  ~GuestScope();

 private:
  int errno_before_;
  int cancel_state_before_ = 0;
  std::fenv_t floating_point_before_{};
  sigset_t mask_before_{};
  sigset_t held_{};
};

/// Marks this thread as one that may hold a lock of the profiler's. A signal handler that calls
/// exit() at such a moment must not make the profiler wait for itself.
class Locking {
 public:
  Locking();
  Locking(const Locking&) = delete;
  Locking& operator=(const Locking&) = delete;
  ~Locking();

  static bool is_under_way();
};

/// Tells the user something in one line on stderr, even with no memory left.
void warn(std::string_view message) noexcept;

/// Formats a warning without taking memory, and cuts a long one short.
template <class... Values>
void warn_of(fmt::format_string<Values...> format, Values&&... values) {
  std::array<char, 1024> line{};
  const auto end =
      fmt::format_to_n(line.data(), line.size(), format, std::forward<Values>(values)...);
  warn({line.data(), end.out});
}

}  // namespace sonde::core
