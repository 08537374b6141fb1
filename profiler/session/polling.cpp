#include "session/polling.hpp"

#include <utility>

#include "core/process.hpp"
#include "metrics/meters.hpp"
#include "session/managers.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::session::polling {
namespace {

using core::Process;
using metrics::Meter;

/// The mutex guards the other members among all threads, and is held while a meter is read.
struct State {
  std::mutex mutex;
  model::Features wanted = 0;
  std::vector<std::string> gpus;
  std::map<const Meter*, double> totals;  ///< the last reading of each meter that has started
  bool has_exited = false;
};

State& state() {
  static auto* const one = new State;
  return *one;
}

/// A meter may take milliseconds to read, while to see where the program is costs nothing.
void poll(const Meter& meter) try {
  constexpr std::chrono::milliseconds between_looks{5};
  const model::MetricId metric = Process::get().metric(meter.metric);
  std::vector<core::PathId> paths;
  for (support::HostWatch host; !host.has_left();) {
    std::this_thread::sleep_for(between_looks);
    paths.push_back(core::CallStack::fork_point());
    if (between_looks * paths.size() < meter.period) continue;
    const std::scoped_lock lock(state().mutex);
    if (state().has_exited) return;
    const double total = meter.read(state().gpus);
    const double more = total - std::exchange(state().totals[&meter], total);
    if (more > 0) Process::get().share_out(more, metric, paths);
    paths.clear();
  }
} catch (const std::exception& error) {
  guarded([&] { Process::get().announce(meter.source.name, error.what()); });
}

/// Before the libraries that meters use are unloaded.
void stop_at_exit() {
  if (Process::is_forked_child()) return;
  const std::scoped_lock lock(state().mutex);
  state().has_exited = true;
}

/// Takes a new first reading of each meter, since a total jumps when it gains a GPU.
void restart() {
  for (const Meter& meter : metrics::meters()) {
    if ((metrics::feature_of(meter.source.name) & state().wanted) == 0 || state().has_exited ||
        (meter.source.needs == model::gpu_source && state().gpus.empty()))
      continue;
    try {
      if (!state().totals.insert_or_assign(&meter, meter.read(state().gpus)).second) continue;
      std::atexit(stop_at_exit);
      support::quiet_thread([&meter] { poll(meter); }).detach();
    } catch (const std::runtime_error& error) {
      Process::get().announce(meter.source.name, error.what());
    }
  }
}

}  // namespace

void start(model::Features meters) {
  const std::scoped_lock lock(state().mutex);
  const model::Features before = std::exchange(state().wanted, state().wanted | meters);
  if (state().wanted >> model::source_table.size() != before >> model::source_table.size())
    restart();
}

void add_gpu(const std::string& bus_id) {
  const std::scoped_lock lock(state().mutex);
  if (std::ranges::count(state().gpus, bus_id) > 0) return;
  state().gpus.push_back(bus_id);
  restart();
}

}  // namespace sonde::session::polling
