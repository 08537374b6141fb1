// What the program has written and its runtime still buffers. That output goes before a report: it
// then has its disk space, and is not lost if the process is killed while the report is made.
// Output that could not be written now is left, so that the program meets that error itself.
#pragma once

#include <dlfcn.h>
#include <poll.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <fstream>

#include "support/loader.hpp"
#include "support/quiet_thread.hpp"
#include "support/whole_file.hpp"

namespace sonde::session {

template <class Function>
Function* of_the_host(const char* name) {
  return reinterpret_cast<Function*>(support::find_symbol(RTLD_DEFAULT, name));
}

inline bool would_take(int fd, std::size_t bytes) {
  struct stat file {};
  if (::fstat(fd, &file) != 0) return false;
  if (S_ISREG(file.st_mode)) return support::has_room(fd, {.most = 1}, 0, bytes);
  pollfd state{fd, POLLOUT, 0};
  ::poll(&state, 1, 0);
  return (!S_ISCHR(file.st_mode) || ::isatty(fd) != 0) && state.revents == POLLOUT;
}

/// Leaves a stream that another thread is using, where fflush() would wait, perhaps for ever.
inline void flush_if_free(std::FILE* stream) {
  if (::ftrylockfile(stream) != 0) return;
  const std::size_t bytes = ::__fpending(stream);
  if (bytes > 0 && would_take(::fileno(stream), bytes)) std::fflush(stream);
  ::funlockfile(stream);
}

inline void flush_c_streams() {
  auto* const lock = of_the_host<void()>("_IO_list_lock");
  auto* const unlock = of_the_host<void()>("_IO_list_unlock");
  auto* const first = of_the_host<std::FILE*()>("_IO_iter_begin");
  auto* const next = of_the_host<std::FILE*(std::FILE*)>("_IO_iter_next");
  if (lock == nullptr || unlock == nullptr || first == nullptr || next == nullptr)
    return flush_if_free(stdout);
  lock();
  for (std::FILE* stream = first(); stream != nullptr; stream = next(stream)) flush_if_free(stream);
  unlock();
}

inline bool waits_for_a_lock(pid_t thread) {
  std::ifstream state("/proc/self/task/" + std::to_string(thread) + "/syscall");
  long call = -1;
  return !state || (state >> call && call == SYS_futex);
}

/// A program that ends inside a READ or WRITE never unlocks that unit. So the flush has a thread of
/// its own, which is left behind if it waits for a lock.
inline void flush_fortran_units() try {
  auto* const flush = of_the_host<void(const int*)>("_gfortran_flush_i4");
  if (flush == nullptr) return;
  // The flushing thread writes `flusher` and `is_done`, and the calling thread reads them.
  static std::atomic<pid_t> flusher = 0;
  static std::atomic<bool> is_done = false;
  support::quiet_thread([flush] {
    flusher = ::gettid();
    flush(nullptr);
    is_done = true;
  }).detach();
  for (int looks = 1; !is_done; ++looks) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    if (looks % 200 == 0 && flusher != 0 && waits_for_a_lock(flusher)) return;
  }
} catch (const std::exception&) {
  return;  // the units are flushed after the report, as without this
}

inline void flush_pending_stdout() noexcept { flush_if_free(stdout); }

/// Of all C streams and gfortran's units, which exit() flushes only after the profiler's end.
inline void flush_all_pending_output() noexcept {
  flush_fortran_units();
  flush_c_streams();
}

}  // namespace sonde::session
