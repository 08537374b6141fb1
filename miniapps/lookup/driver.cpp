#include "miniapps/lookup/driver.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/world.hpp"

namespace lookup {
namespace {

namespace world = miniapp::world;
using miniapp::Progress;
using miniapp::Verdict;

std::string region_name(const Options& options) {
  if (options.work.mode == Mode::history) return "run_history_based_simulation";
  if (options.variant == 0) return "run_event_based_simulation_baseline";
  return fmt::format("run_event_based_simulation_optimization_{}", options.variant);
}

/// The score of this rank's share.
std::uint64_t run_share(const Options& options, const Plan& plan, Backend& backend,
                        const Progress& progress) {
  SONDE_SCOPE(region_name(options));
  const Batch share = share_of(options);
  std::uint64_t score = 0;
  for (std::uint64_t done = 0; done < share.size; done += plan.batch) {
    if (done > 0) progress.update(done, share.size);
    score += backend.run({share.first + done, std::min(plan.batch, share.size - done)});
  }
  return score;
}

/// Fails the run on all ranks if any has a fault, with the words of the lowest.
void share_fault(std::string fault, Outcome& outcome) {
  const int ranks = world::size();
  const auto lowest = static_cast<int>(-world::max(fault.empty() ? -ranks : -world::rank()));
  if (lowest == ranks) return;
  if (ranks > 1) fault += fmt::format(" (on rank {})", lowest);
  outcome.verdict = Verdict::failed;
  outcome.explanation = world::from_rank(lowest, std::move(fault));
}

/// Compares the timed runs' score, and all channels of one more run, with the reference.
void verify(const Miniapp& app, const Options& options, const Plan& plan, Backend& backend,
            std::uint64_t timed_score, Outcome& outcome) {
  SONDE_SCOPE("verify_against_reference");
  const Progress progress("Computing the reference");
  const std::uint64_t mask = watch_mask(plan.work);
  Expected expected = reference_answer(app.reference(), plan.work, share_of(options), mask);
  const std::uint64_t watched = expected.lookups.size();
  backend.watch({mask, watched + 1});  // one spare slot, so that a lookup too many shows
  run_share(options, plan, backend, progress);
  const auto fault = difference({timed_score, backend.observations()}, std::move(expected));
  outcome.verdict = Verdict::passed;
  outcome.explanation =
      fmt::format("The reference agrees on the score, and on all channels of {} lookups",
                  miniapp::with_commas(world::sum(watched)));
  share_fault(fault ? "Against the reference, " + *fault : "", outcome);
}

/// `scores` are those of the whole problem, from each run.
void judge(const Miniapp& app, const std::vector<std::uint64_t>& scores, Outcome& outcome) {
  const std::uint64_t first = world::sum(world::is_first() ? scores.front() : 0);
  outcome.checksum = checksum_of(first);
  const auto known = app.known_checksum();
  if (known) {
    outcome.verdict = *known == outcome.checksum ? Verdict::passed : Verdict::failed;
    if (*known != outcome.checksum)
      outcome.explanation = fmt::format("{} gives {}", app.original(), *known);
  } else {
    outcome.explanation = "No checksum is on record for this problem; --verify checks the run";
  }
  const auto other = std::ranges::find_if(scores, [&](auto score) { return score != first; });
  share_fault(other == scores.end()
                  ? ""
                  : fmt::format("The runs disagree, with scores of {} and {}", first, *other),
              outcome);
}

void settle_rate(const Options& options, Outcome& outcome) {
  const std::uint64_t lookups = options.work.total_lookups();
  const double own_rate = static_cast<double>(lookups) / outcome.timing.median;
  for (double* seconds : {&outcome.timing.median, &outcome.timing.min, &outcome.timing.max}) {
    *seconds = world::max(*seconds);
  }
  outcome.lookups = options.is_split ? lookups : lookups * world::size();
  outcome.rate = options.is_split ? static_cast<double>(lookups) / outcome.timing.median
                                  : world::sum(own_rate);
}

/// Bounds the memory that a backend takes for a batch, besides the data set.
std::uint64_t scratch_bytes(const Plan& plan) {
  // A score, then an energy and a material, and a second copy of those where they are sorted.
  constexpr std::array<std::uint64_t, tuned_variant + 1> per_lookup{1, 10, 10, 10, 20, 20, 20, 18};
  constexpr std::uint64_t fixed = std::uint64_t{64} << 20U;  // tables, and buckets rounded up
  const bool has_only_scores = plan.work.mode == Mode::history && plan.strategy == 0;
  return plan.batch * (has_only_scores ? 8 : per_lookup.at(plan.strategy)) + fixed;
}

}  // namespace

void require_memory_for(const Options& options, const Plan& plan, std::uint64_t data_bytes,
                        const std::string& hint) {
  const std::uint64_t watched =
      options.common.verify ? plan.work.total_lookups() / (watch_mask(plan.work) + 1) : 0;
  const std::uint64_t observations = watched * sizeof(Expected::Lookup);
  const std::uint64_t backend = scratch_bytes(plan) + observations;
  miniapp::MemoryNeed need{data_bytes + 3 * observations, 0};
  if (plan.device.gpu < 0) {
    need.host += backend;
  } else {
    need.gpu = data_bytes + backend;
  }
  miniapp::together([&] { miniapp::require_memory(need, plan.device, hint); });
}

Outcome run(Miniapp& app, const Options& options, const Plan& plan) {
  SONDE_SCOPE("main");
  {
    SONDE_SCOPE("grid_init_do_not_profile");
    const Progress progress("Preparing the data");
    app.make_data();
  }
  std::unique_ptr<Backend> backend;
  miniapp::together([&] {
    SONDE_SCOPE("move_simulation_data_to_device");
    const Progress progress("Preparing the device");
    backend = app.make_backend(plan);
    backend->wait();
  });

  Outcome outcome;
  std::uint64_t own_score = 0;
  std::vector<std::uint64_t> scores;
  {
    SONDE_SCOPE("simulation");
    const Progress progress("Simulating");
    const std::uint64_t per_item = plan.work.mode == Mode::event ? 1 : plan.work.lookups;
    const auto own_lookups = static_cast<double>(share_of(options).size * per_item);
    const auto wait = [&] {
      backend->wait();
      world::barrier();
    };
    const Work work = app.work();
    const double bytes = std::min(work.table_bytes, work.bytes_per_lookup * own_lookups);
    outcome.timing = miniapp::time_runs(options.common.repeat, wait, [&] {
      SONDE_WORK(bytes, work.flops_per_lookup * own_lookups, SONDE_FP64);
      own_score = run_share(options, plan, *backend, progress);
      scores.push_back(options.is_split ? world::sum(own_score) : own_score);
    });
  }
  settle_rate(options, outcome);
  judge(app, scores, outcome);
  if (options.common.verify && outcome.verdict != Verdict::failed) {
    verify(app, options, plan, *backend, own_score, outcome);
  }
  return outcome;
}

}  // namespace lookup
