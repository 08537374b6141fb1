// How the layer says what it cannot do.
#pragma once

#include <fmt/core.h>
#include <sonde/sonde.h>

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "core/recorder.hpp"

namespace sonde::compat {

/// Runs a call from the host without letting anything escape.
void guarded(auto call) noexcept {
  try {
    call();
  } catch (const std::bad_alloc&) {
    core::recorder().omit(0, "Calls of Caliper or Adiak that failed, for lack of memory", 1);
  } catch (const std::exception& error) {
    core::recorder().warn(error.what());
  }
}

/// Each notice is printed once. Programs make these calls on every run, so a notice waits until
/// something is measured, and a run with profiling off stays quiet.
class Notices {
 public:
  static Notices& get() {
    static auto* const all = new Notices;  // outlives the host's destructors
    return *all;
  }

  void add(const std::string& text, bool may_wait = true) {
    {
      const std::scoped_lock lock(mutex_);
      if (known_.insert(text).second) waiting_.push_back(text);
    }
    print(may_wait);
  }

  void print(bool may_wait = true) {
    if (may_wait && sonde_detail_on() == 0) return;
    const std::scoped_lock lock(mutex_);
    for (const std::string& text : waiting_) core::recorder().warn(text);
    waiting_.clear();
  }

 private:
  std::mutex mutex_;  ///< guards the other members, for all threads
  std::set<std::string> known_;
  std::vector<std::string> waiting_;
};

template <class... Values>
void notice(fmt::format_string<Values...> text, Values&&... values) noexcept {
  guarded([&] { Notices::get().add(fmt::format(text, std::forward<Values>(values)...)); });
}

inline const char* text_of(const char* text) { return text != nullptr ? text : ""; }

}  // namespace sonde::compat
