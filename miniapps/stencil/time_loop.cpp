#include "miniapps/stencil/time_loop.hpp"

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/checkpoint.hpp"

namespace stencil {
namespace {

/// Counts the time between start() and stop(), with the device idle at both.
class Stopwatch {
 public:
  explicit Stopwatch(Fields& fields) : fields_(fields) {}

  void start() {
    fields_.wait();
    miniapp::world::barrier();
    started_ = Clock::now();
  }

  void stop() {
    fields_.wait();
    seconds_ += miniapp::world::max(std::chrono::duration<double>(Clock::now() - started_).count());
  }

  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  Fields& fields_;
  Clock::time_point started_;
  double seconds_ = 0;
};

std::uint64_t set_state(Simulation& simulation, std::uint64_t steps, const Options& options) {
  if (!options.restart.empty()) return load_checkpoint(options.restart, simulation, steps);
  SONDE_SCOPE("initial_state");
  simulation.start();
  return 0;
}

double run_steps(Simulation& simulation, std::uint64_t done, std::uint64_t steps,
                 const Options& options, Output* output) {
  SONDE_LOOP_SCOPE("time_loop");
  const miniapp::Progress progress("Stepping");
  Stopwatch watch(simulation.fields());
  watch.start();
  for (std::uint64_t step = done + 1; step <= steps; ++step) {
    SONDE_ITERATION();
    simulation.step(step);
    if (step % (steps / 100 + 1) == 0) progress.update(step, steps);
    const auto is_due = [&](std::optional<std::uint64_t> every) {
      return every && step % *every == 0;
    };
    const bool takes_snapshot = is_due(options.snapshot_every);
    const bool saves = is_due(options.checkpoint_every) && step < steps;
    if (!takes_snapshot && !saves) continue;
    watch.stop();
    if (takes_snapshot) output->add_snapshot(step);
    if (saves) save_checkpoint(options.checkpoint, simulation, step);
    watch.start();
  }
  watch.stop();
  const auto [bytes, flops] = simulation.step_work();
  SONDE_WORK(static_cast<double>(bytes) * static_cast<double>(steps - done),
             static_cast<double>(flops) * static_cast<double>(steps - done),
             simulation.fields().plan().element_bytes == sizeof(float) ? SONDE_FP32 : SONDE_FP64);
  return watch.seconds();
}

}  // namespace

Timed run_time_loop(Simulation& simulation, std::uint64_t steps, const Options& options,
                    Output* output, const std::function<void()>& finish_output) {
  Options without_files = options;
  without_files.snapshot_every.reset();
  without_files.checkpoint_every.reset();
  std::uint64_t done = 0;
  const auto seconds = miniapp::repeat_runs(options.common.repeat, [&](miniapp::Turn turn) {
    done = set_state(simulation, steps, options);
    if (turn != miniapp::Turn::last)
      return run_steps(simulation, done, steps, without_files, nullptr);
    if (output != nullptr && done > 0) output->keep_snapshots(done);
    return run_steps(simulation, done, steps, options, output);
  });
  if (options.snapshot_every && output->last_snapshot() < steps) output->add_snapshot(steps);
  if (output != nullptr) finish_output();
  if (!options.checkpoint.empty()) save_checkpoint(options.checkpoint, simulation, steps);
  return {miniapp::summarise(seconds), steps - done};
}

}  // namespace stencil
