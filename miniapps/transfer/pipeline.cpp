#include "miniapps/transfer/pipeline.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/transfer/experiment.hpp"

namespace transfer {
namespace {

/// Times runs after a warm-up, and checks the output of each.
template <class Run>
miniapp::Timing time_checked(Experiment& experiment, const char* region,
                             const Pipeline::Arrays& arrays, Run run) {
  const auto run_checked = [&](miniapp::Turn turn) {
    experiment.fill_with_poison(arrays.on_device);
    experiment.fill_with_poison(arrays.output);
    miniapp::world::barrier();
    double seconds = 0;
    {
      SONDE_SCOPE(turn == miniapp::Turn::warm_up ? "warm_up" : region);
      const Clock::time_point start = Clock::now();
      run();
      seconds = seconds_since(start);
    }
    experiment.check(arrays.output, static_cast<float>(experiment.options.work));
    return seconds;
  };
  return miniapp::summarise(
      miniapp::repeat_runs(experiment.options.common.repeat.value_or(1), run_checked));
}

Stages medians_of(std::span<const Stages> runs) {
  Stages medians;
  for (const auto stage : {&Stages::in, &Stages::compute, &Stages::out})
    medians.*stage = miniapp::summarise(runs, stage).median;
  return medians;
}

}  // namespace

void measure_pipeline(Experiment& experiment) {
  const Options& options = experiment.options;
  const auto streams = static_cast<int>(options.streams);
  const auto chunks = static_cast<int>(options.chunks);
  const auto work = static_cast<int>(options.work);
  const Pipeline::Arrays arrays{experiment.make_source(Memory::pinned, options.floats),
                                experiment.allocate(Memory::device, options.floats),
                                experiment.allocate(Memory::pinned, options.floats)};
  const std::unique_ptr<Pipeline> pipeline = make_cuda_pipeline(streams);
  std::vector<Stages> runs;
  time_checked(experiment, "one_piece", arrays,
               [&] { runs.push_back(pipeline->run_in_one_piece(arrays, work)); });
  const Stages stages = medians_of(std::span(runs).subspan(1));
  const miniapp::Timing timing = time_checked(
      experiment, "pipeline", arrays, [&] { pipeline->run_in_chunks(arrays, work, chunks); });

  const double ideal = ideal_seconds(stages, chunks, streams, copy_engines());
  experiment.set_headline(timing, 2 * static_cast<double>(arrays.input.bytes()));
  auto& figures = experiment.result.figures;
  figures.insert({{"one_piece.in_seconds", stages.in},
                  {"one_piece.compute_seconds", stages.compute},
                  {"one_piece.out_seconds", stages.out},
                  {"pipeline.seconds", timing.median},
                  {"pipeline.ideal_seconds", ideal}});
  fmt::print("\n");
  miniapp::print_field(
      "One piece",
      fmt::format("{:.3f} ms: {:.3f} in, {:.3f} computing, {:.3f} out", 1e3 * stages.total(),
                  1e3 * stages.in, 1e3 * stages.compute, 1e3 * stages.out));
  miniapp::print_field(
      "Pipeline",
      fmt::format("{:.3f} ms in {} chunks on {} streams, {:.2f} times as fast", 1e3 * timing.median,
                  chunks, streams, stages.total() / timing.median));
  miniapp::print_field(
      "Ideal", fmt::format("{:.3f} ms, {:.2f} times as fast", 1e3 * ideal, stages.total() / ideal));
  if (std::min(chunks, streams) == 1) {
    miniapp::print_field("Overlap", "none is possible with one stream or one chunk");
    return;
  }
  const double overlap = figures["pipeline.overlap"] =
      (stages.total() - timing.median) / (stages.total() - ideal);
  miniapp::print_field("Overlap",
                       fmt::format("{:.0f}% of the time that could be saved", 100 * overlap));
}

}  // namespace transfer
