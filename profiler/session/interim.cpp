#include "session/interim.hpp"

#include "session/managers.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::session {
namespace {

void run() {
  for (support::HostWatch host; !host.has_left();) {
    Manager::Time next = std::chrono::steady_clock::now() + support::HostWatch::period;
    serialised([&] {
      if (managers().is_exiting) return;
      for (sonde_manager& manager : managers().alive)
        guarded([&] { next = std::min(next, manager.write_interim()); });
    });
    std::this_thread::sleep_until(next);
  }
}

}  // namespace

void keep_interim_profiles() {
  [[maybe_unused]] static const bool once = (support::quiet_thread(run).detach(), true);
}

}  // namespace sonde::session
