#include "session/interim.hpp"

#include "core/streams.hpp"
#include "session/managers.hpp"
#include "support/file_thread.hpp"

namespace sonde::session {
namespace {

void run(support::FileThread& files) {
  support::HostWatch host;
  for (bool has_left = false; !has_left; files.run([&] { has_left = host.has_left(); })) {
    Manager::Time next = std::chrono::steady_clock::now() + support::HostWatch::period;
    serialised([&] {
      if (managers().is_exiting) return;
      for (sonde_manager& manager : managers().alive)
        guarded([&] { next = std::min(next, manager.write_interim(files)); });
    });
    std::this_thread::sleep_until(next);
  }
}

}  // namespace

void keep_interim_profiles() {
  [[maybe_unused]] static const bool once = [] {
    try {
      if (!support::start_background_work(support::BackgroundWork::interim_profiles,
                                          core::streams::kept_stderr(), run))
        core::warn(support::shared_descriptors_warning);
    } catch (const std::runtime_error& error) {
      core::warn(std::string("flush.interval has no effect: ") + error.what());
    }
    return true;
  }();
}

}  // namespace sonde::session
