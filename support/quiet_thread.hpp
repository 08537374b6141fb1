#pragma once

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

namespace sonde::support {

/// A thread with every signal blocked, so that none that is meant for the program lands on it.
template <class Work>
std::thread quiet_thread(Work work) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> guard(&before);
  std::thread thread(std::move(work));
  ::pthread_setname_np(thread.native_handle(), "sonde");
  return thread;
}

}  // namespace sonde::support
