// How the profiler keeps out of its host's way wherever it takes locks or writes.
#pragma once

#include <fmt/core.h>

#include <array>
#include <cfenv>
#include <csignal>
#include <mutex>
#include <string_view>

namespace sonde::core {

/// For a stay in the profiler's slow paths. It keeps errno and the floating-point flags, puts off
/// thread cancellation and floating-point traps, and turns the signals of a closed pipe or a file
/// size limit into plain errors.
class GuestScope {
 public:
  GuestScope();
  GuestScope(const GuestScope&) = delete;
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
  Locking() { depth_ = depth_ + 1; }
  Locking(const Locking&) = delete;
  ~Locking() { depth_ = depth_ - 1; }

  static bool is_under_way() { return depth_ > 0; }

 private:
  static inline thread_local volatile std::sig_atomic_t depth_ = 0;
};

/// Holds a mutex, and marks this thread as Locking meanwhile.
struct MarkedLock {
  explicit MarkedLock(std::mutex& mutex) : lock(mutex) {}
  Locking mark;
  std::scoped_lock<std::mutex> lock;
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

/// The standard streams as the program was given them. It may close them, and its next file then
/// takes their number, so nothing is written to a descriptor without looking at what it is.
namespace streams {

enum class Stream { out = 1, error = 2 };

/// Notes what the streams are, and holds nothing open. For when the library is loaded.
void remember() noexcept;

/// Keeps a stream within reach for a report, whatever the program does to its descriptor. Not for
/// two threads at once.
void keep(Stream stream) noexcept;

/// The descriptor that keeps stderr; negative if there is none.
int kept_stderr() noexcept;

/// A descriptor under which the stream is open now; negative if there is none.
int descriptor_of(Stream stream) noexcept;

/// Whether all of the text was written. Text for a stderr that is out of reach is added to
/// sonde-PID.txt in the working directory.
bool write(Stream stream, std::string_view text) noexcept;

}  // namespace streams
}  // namespace sonde::core
