#pragma once

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <memory>
#include <system_error>
#include <thread>

namespace sonde::support {

constexpr const char* quiet_name = "sonde";

/// Throws std::runtime_error if a thread's stack would take more than an eighth of what `ulimit`
/// leaves to the program.
void require_room_for_thread();

/// A thread with every signal blocked, so that none that is meant for the program lands on it.
template <class Work>
std::thread quiet_thread(Work work) try {
  require_room_for_thread();
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> guard(&before);
  std::thread thread(std::move(work));
  ::pthread_setname_np(thread.native_handle(), quiet_name);
  return thread;
} catch (const std::system_error&) {
  throw std::runtime_error("the system has no memory or no slot for another thread");
}

/// After pthread_exit() on the main thread, a process ends with its last thread. So a quiet thread
/// must end once only such threads are left.
class HostWatch {
 public:
  static constexpr std::chrono::milliseconds period{250};

  /// Looks at most once in a period. It may open files, so it is a job for a FileThread.
  bool has_left() noexcept;

 private:
  std::chrono::steady_clock::time_point next_look_ = std::chrono::steady_clock::now() + period;
};

}  // namespace sonde::support
