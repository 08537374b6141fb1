// All managers of the process, and the lock under which they and the job are used.
#pragma once

#include <list>

#include "core/guest.hpp"
#include "core/losses.hpp"
#include "core/process.hpp"
#include "session/manager.hpp"

struct sonde_manager : sonde::session::Manager {};

namespace sonde::session {

struct Managers {
  std::mutex
      mutex;  ///< guards `alive`, each manager and the Job, for any thread that calls the API
  std::list<sonde_manager> alive;
  std::atomic<bool> is_exiting = false;  ///< set by the thread in exit(); any thread reads it
};

inline Managers& managers() {
  static auto* const all = new Managers;  // outlives the host's destructors
  return *all;
}

/// Runs a call from the host: not in a forked child, and without letting anything escape.
template <class Call>
void guarded(Call call) noexcept {
  if (core::Process::is_forked_child()) return;
  try {
    call();
  } catch (const std::bad_alloc&) {
    core::count_loss(core::Loss::figures);
    core::warn_of_short_memory();
  } catch (const std::exception& error) {
    core::warn_of("internal error: {}", error.what());
  }
}

/// As guarded(), and under the lock of the managers.
template <class Call>
void serialised(Call call) noexcept {
  if (core::Locking::is_under_way()) return;
  guarded([&] {
    const core::GuestScope guest;
    const core::Locking locking;
    core::Process::get();
    const std::scoped_lock lock(managers().mutex);
    call();
  });
}

}  // namespace sonde::session
