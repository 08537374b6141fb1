// Reads the meters that reports need, each on a thread of its own.
#pragma once

#include "core/process.hpp"
#include "metrics/meters.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::session {

/// Any thread may call each function.
class Polling {
 public:
  static Polling& get() {
    static auto* const one = new Polling;
    return *one;
  }

  /// A meter that needs a GPU starts once the program has used one.
  void start(model::Features meters) {
    const core::MarkedLock lock(mutex_);
    const model::Features before = std::exchange(wanted_, wanted_ | meters);
    if (wanted_ >> model::source_table.size() != before >> model::source_table.size()) restart();
  }

  void add_gpu(const std::string& bus_id) {
    const core::MarkedLock lock(mutex_);
    if (std::ranges::count(gpus_, bus_id) > 0) return;
    gpus_.push_back(bus_id);
    restart();
  }

 private:
  /// A meter may take milliseconds to read, while to see where the program is costs nothing.
  void poll(const metrics::Meter& meter) try {
    constexpr std::chrono::milliseconds between_looks{5};
    const model::MetricId metric = core::Process::get().metric(meter.metric);
    std::vector<core::PathId> paths;
    for (support::HostWatch host; !host.has_left();) {
      std::this_thread::sleep_for(between_looks);
      paths.push_back(core::CallStack::fork_point());
      if (between_looks * paths.size() < meter.period) continue;
      const std::scoped_lock lock(mutex_);
      if (has_exited_) return;
      const double total = meter.read(gpus_);
      const double more = total - std::exchange(totals_[&meter], total);
      if (more > 0) core::Process::get().share_out(more, metric, paths);
      paths.clear();
    }
  } catch (const std::exception& error) {
    core::guarded([&] { core::Process::get().announce(meter.source.name, error.what()); });
  }

  /// Before the libraries that meters use are unloaded. A signal handler may call exit() on a
  /// thread that holds the mutex.
  static void stop_at_exit() {
    if (core::Process::is_forked_child() || core::Locking::is_under_way()) return;
    const std::scoped_lock lock(get().mutex_);
    get().has_exited_ = true;
  }

  /// Takes a new first reading of each meter, since a total jumps when it gains a GPU.
  void restart() {
    for (const metrics::Meter& meter : metrics::meters()) {
      if ((metrics::feature_of(meter.source.name) & wanted_) == 0 || has_exited_ ||
          (meter.source.needs == model::gpu_source && gpus_.empty()))
        continue;
      try {
        if (!totals_.insert_or_assign(&meter, meter.read(gpus_)).second) continue;
        std::atexit(stop_at_exit);
        support::quiet_thread([this, &meter] { poll(meter); }).detach();
      } catch (const std::runtime_error& error) {
        core::Process::get().announce(meter.source.name, error.what());
      }
    }
  }

  std::mutex mutex_;  ///< guards the members below, and is held while a meter is read
  model::Features wanted_ = 0;
  std::vector<std::string> gpus_;
  std::map<const metrics::Meter*, double> totals_;  ///< the last reading of each started meter
  bool has_exited_ = false;
};

}  // namespace sonde::session
