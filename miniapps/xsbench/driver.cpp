#include "miniapps/xsbench/driver.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/xsbench/reference.hpp"

namespace xsbench {
namespace {

using miniapp::Progress;
using miniapp::Verdict;

std::string region_name(const Setup& setup) {
  if (setup.problem.mode == Mode::history) return "run_history_based_simulation";
  if (setup.method.variant == 0) return "run_event_based_simulation_baseline";
  return fmt::format("run_event_based_simulation_optimization_{}", setup.method.variant);
}

std::uint64_t run_all_batches(const Setup& setup, Backend& backend, const Progress& progress) {
  SONDE_SCOPE(region_name(setup));
  const std::uint64_t items = setup.problem.items();
  std::uint64_t score = 0;
  for (std::uint64_t first = 0; first < items; first += setup.method.batch) {
    if (first > 0) progress.update(first, items);
    score += backend.run({first, std::min(setup.method.batch, items - first)});
  }
  return score;
}

/// Compares the timed runs' score, and all channels of one more run, with the reference.
void verify(const Setup& setup, const Dataset& data, Backend& backend, std::uint64_t timed_score,
            Outcome& outcome) {
  SONDE_SCOPE("verify_against_reference");
  const Progress progress("Computing the reference");
  const std::uint64_t mask = watch_mask(setup.problem);
  Answer expected = reference_answer(setup.problem, data.view(), {0, setup.problem.items()}, mask);
  const std::size_t watched = expected.observations.size();
  backend.watch({mask, watched + 1});  // one spare slot, so that a lookup too many shows
  run_all_batches(setup, backend, progress);
  const auto fault = difference({timed_score, backend.observations()}, std::move(expected));
  outcome.verdict = fault ? Verdict::failed : Verdict::passed;
  outcome.explanation =
      fault ? "Against the reference, " + *fault
            : fmt::format("The reference agrees on the score, and on all channels of {} lookups",
                          miniapp::with_commas(watched));
}

void judge(const Problem& problem, const std::vector<std::uint64_t>& scores, Outcome& outcome) {
  outcome.checksum = checksum_of(scores.front());
  const auto known = known_checksum(problem);
  const auto [lowest, highest] = std::ranges::minmax(scores);
  if (lowest != highest) {
    outcome.verdict = Verdict::failed;
    outcome.explanation =
        fmt::format("The runs disagree, with scores from {} to {}", lowest, highest);
  } else if (known && *known != outcome.checksum) {
    outcome.verdict = Verdict::failed;
    outcome.explanation = fmt::format("XSBench 20 gives {}", *known);
  } else if (known) {
    outcome.verdict = Verdict::passed;
  } else {
    outcome.explanation = "No checksum is on record for these options; --verify checks the run";
  }
}

}  // namespace

void require_memory_for(const Setup& setup, const miniapp::CommonOptions& options) {
  const auto& [problem, method, device] = setup;
  const std::uint64_t data = dataset_bytes(problem, method);
  const std::uint64_t watched =
      options.verify ? problem.total_lookups() / (watch_mask(problem) + 1) : 0;
  const std::uint64_t observations = watched * sizeof(Observation);
  const std::uint64_t backend = scratch_bytes(problem, method) + observations;
  miniapp::MemoryNeed need{data + 3 * observations, 0};
  if (device.gpu < 0) {
    need.host += backend;
  } else {
    need.gpu = data + backend;
  }
  Method lean = method;
  lean.grid = Grid::nuclide;
  const std::string hint =
      method.grid == Grid::unionized
          ? fmt::format("Try -G hash or -k 7, whose data is about {} bytes, or a smaller -s or -g.",
                        miniapp::with_commas(dataset_bytes(problem, lean)))
          : "Try a smaller -s, -g, -h, -t or --batch.";
  miniapp::require_memory(need, device, hint);
}

Outcome run(const Setup& setup, const miniapp::CommonOptions& options, MakeBackend make_backend) {
  SONDE_SCOPE("main");
  Dataset data;
  std::unique_ptr<Backend> backend;
  {
    SONDE_SCOPE("grid_init_do_not_profile");
    const Progress progress("Generating the data");
    data = make_dataset(setup.problem, setup.method);
  }
  {
    SONDE_SCOPE("move_simulation_data_to_device");
    const Progress progress("Preparing the device");
    backend = make_backend(setup, data);
    backend->wait();
  }
  Outcome outcome;
  std::vector<std::uint64_t> scores;
  {
    SONDE_SCOPE("simulation");
    const Progress progress("Simulating");
    outcome.timing = miniapp::time_runs(
        options.repeat, [&] { backend->wait(); },
        [&] { scores.push_back(run_all_batches(setup, *backend, progress)); });
  }
  judge(setup.problem, scores, outcome);
  if (options.verify && outcome.verdict != Verdict::failed) {
    verify(setup, data, *backend, scores.front(), outcome);
  }
  return outcome;
}

}  // namespace xsbench
