#include "miniapps/stencil/time_loop.hpp"

#include <limits>
#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/checkpoint.hpp"

namespace stencil {
namespace {

constexpr std::uint64_t never = std::numeric_limits<std::uint64_t>::max();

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

/// The first multiple of `every` after `done`, or `never`.
std::uint64_t next_due(std::optional<std::uint64_t> every, std::uint64_t done) {
  return every ? (done / *every + 1) * *every : never;
}

/// Makes one pass, or those of one graph. Returns the last step that is taken.
std::uint64_t advance(Simulation& simulation, std::uint64_t done, std::uint64_t limit,
                      Launch launch, Timed& timed) {
  const auto pass = [&](std::uint64_t last) {
    done = simulation.pass(done + 1, last);
    ++timed.passes;
  };
  const std::uint64_t last =
      std::min({limit, done + steps_in_graph, simulation.next_wait(done + 1) - 1});
  if (launch == Launch::stream || last == done) {
    pass(limit);
  } else {
    simulation.fields().as_graph(last - done, [&] {
      while (done < last) pass(last);
    });
  }
  return done;
}

/// Counts the steps and passes in `timed`, and returns their seconds.
double run_steps(Simulation& simulation, std::uint64_t done, std::uint64_t steps,
                 const Options& options, Output* output, Timed& timed) {
  SONDE_LOOP_SCOPE("time_loop");
  const miniapp::Progress progress("Stepping");
  Stopwatch watch(simulation.fields());
  watch.start();
  for (timed = {{}, steps - done}; done < steps;) {
    SONDE_ITERATION();
    const std::uint64_t snapshot = next_due(options.snapshot_every, done);
    const std::uint64_t checkpoint = next_due(options.checkpoint_every, done);
    const std::uint64_t news = next_due(steps / 100 + 1, done);
    done =
        advance(simulation, done, std::min({steps, snapshot, checkpoint}), options.launch, timed);
    if (done >= news) progress.update(done, steps);
    const bool saves = done == checkpoint && done < steps;
    if (done != snapshot && !saves) continue;
    watch.stop();
    if (done == snapshot) output->add_snapshot(done);
    if (saves) save_checkpoint(options.checkpoint, simulation, done);
    watch.start();
  }
  watch.stop();
  const auto [bytes, flops] = simulation.step_work();
  SONDE_WORK(static_cast<double>(bytes) * static_cast<double>(timed.passes),
             static_cast<double>(flops) * static_cast<double>(timed.steps),
             simulation.fields().plan().element_bytes == sizeof(float) ? SONDE_FP32 : SONDE_FP64);
  return watch.seconds();
}

}  // namespace

Timed run_time_loop(Simulation& simulation, std::uint64_t steps, const Options& options,
                    Output* output, const std::function<void()>& finish_output) {
  Options without_files = options;
  without_files.snapshot_every.reset();
  without_files.checkpoint_every.reset();
  Timed timed;
  const auto seconds = miniapp::repeat_runs(options.common.repeat, [&](miniapp::Turn turn) {
    const std::uint64_t done = set_state(simulation, steps, options);
    if (turn != miniapp::Turn::last)
      return run_steps(simulation, done, steps, without_files, nullptr, timed);
    if (output != nullptr && done > 0) output->keep_snapshots(done);
    return run_steps(simulation, done, steps, options, output, timed);
  });
  if (options.snapshot_every && output->last_snapshot() < steps) output->add_snapshot(steps);
  simulation.gather();
  finish_output();
  if (!options.checkpoint.empty()) save_checkpoint(options.checkpoint, simulation, steps);
  timed.timing = miniapp::summarise(seconds);
  return timed;
}

}  // namespace stencil
