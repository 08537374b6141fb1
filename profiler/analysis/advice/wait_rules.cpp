// The rules about waiting. A replay has found what each fix would gain; these say whether that is
// more than the noise of a healthy run, and put it in words.
#include <fmt/format.h>

#include "analysis/activities.hpp"
#include "analysis/advice/families.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using model::Activity;
using model::Finding;
using model::Fix;
using model::WaitState;
using support::as_time;

/// One fix, and all that the job shows of it.
struct Case {
  const model::Waits& waits;
  const Fix& fix;
  const Family& family;

  [[nodiscard]] const model::JobFigures& job() const { return waits.job; }
  [[nodiscard]] double noise_ns() const { return noise_ns_of(fix.kind, family, waits); }
};

Finding finding_at(const char* rule, const Activity& activity, int rank) {
  return {.rule = rule,
          .region = activity.region,
          .evidence = "",
          .change = "",
          .rank = rank,
          .ranks = 0,
          .place = activity.site};
}

/// Names the function that has much of the family's weight.
void place_by_samples(const Family& family, Weight weight, double whole, const char* of_what,
                      Finding& finding) {
  const std::vector<Blame::Share> functions = functions_of(family.members, weight);
  if (functions.empty() || 4 * functions[0].weight < whole) return;
  finding.place = functions[0].place;
  finding.evidence += fmt::format(" Samples put {:.0f}% of {} in {}.",
                                  100 * std::min(functions[0].weight / whole, 1.0), of_what,
                                  finding.place.function);
}

std::string where_ranks_wait(const model::Waits& waits) {
  const auto calls = waits.ranked([](const Activity& one) {
    return one.kind == Activity::Kind::mpi ? one.sum.waited.total() : 0;
  });
  return calls.empty() ? "" : fmt::format(" The others wait most at {}.", call_text(*calls[0]));
}

std::optional<Finding> uneven_ranks(const Case& of) {
  const model::JobFigures& job = of.job();
  const int ranks = job.ranks - job.servers;
  const Activity& cause = of.family.costliest();
  const double mean_ns = (job.useful_ns - job.servers_useful_ns) / ranks;
  const bool stays = 2 * (job.most_useful.ns - mean_ns) > of.fix.gain_ns ||
                     cause.most_cost.ns > 0.9 * of.family.work.cost_ns;
  if (!stays && of.fix.gain_ns < 1.5 * of.noise_ns()) return {};
  Finding finding =
      finding_at(stays ? "rank-imbalance" : "moving-imbalance", cause, cause.most_cost.rank);
  if (stays) {
    finding.evidence = fmt::format(
        "Rank {} worked here for {}, and the {} ranks for {} on average. Its delays cost {} of "
        "waiting.",
        cause.most_cost.rank, as_time(cause.most_cost_ns), ranks,
        as_time(cause.sum.lead_ns / ranks), as_time(cause.most_cost.ns));
    finding.change =
        "Divide the work by its cost. If it is even already, look at that rank's node and its "
        "binding to cores.";
  } else {
    finding.evidence = fmt::format(
        "The ranks have about the same work in all, but another is the slowest each time. That "
        "cost {} of waiting, of which rank {} caused {:.0f}%.",
        as_time(of.family.work.cost_ns), cause.most_cost.rank,
        100 * cause.most_cost.ns / of.family.work.cost_ns);
    finding.change =
        "Even out each step and not only the totals: divide the work anew as it moves, or let the "
        "ranks meet less often.";
  }
  finding.evidence += where_ranks_wait(of.waits);
  place_by_samples(of.family, Weight::delay, of.family.work.cost_ns, "the delay", finding);
  return finding;
}

std::optional<Finding> late_partner(const Case& of) {
  const Activity& call = of.family.first_by([](const Activity& one) {
    return one.sum.waited[WaitState::late_sender] + one.sum.waited[WaitState::late_receiver];
  });
  const model::ActivityFigures& steps = call.sum;
  // Waiting that an even division of the work would end is a symptom.
  const double by_balance = std::max(of.waits.fixes[0].gain_ns, 0.0);
  const double beyond = of.fix.gain_ns - by_balance;
  // The workers of a farm always wait a little for their manager.
  const double least_share = of.job().servers > 0 ? 0.25 : 0.08;
  if (beyond < least_share * of.waits.run_ns() || beyond < 0.3 * of.fix.gain_ns) return {};
  // A pipeline has to fill once.
  const double long_waits = steps.waited.total() * steps.waited.total() / steps.waits_squared;
  if (long_waits < 1.2 * call.waiting_tracks) return {};
  // Ranks that poll while each seems to wait for the other's polls do their work in between.
  const auto causes = of.waits.ranked([](const Activity& one) { return one.sum.cost_ns; });
  if (call.is_poll && !causes.empty() && causes[0]->is_poll) return {};
  const bool is_sender =
      steps.waited[WaitState::late_sender] >= steps.waited[WaitState::late_receiver];
  Finding finding =
      finding_at(is_sender ? "late-sender" : "late-receiver", call, call.most_waiting.rank);
  finding.evidence = fmt::format(
      "Rank {} waited {} in {} for {}.", call.most_waiting.rank, as_time(call.most_waiting.ns),
      call.name, is_sender ? "messages that had not been sent" : "its messages to be received");
  if (!causes.empty()) {
    finding.rank = causes[0]->most_cost.rank;
    finding.evidence += fmt::format(" Most waiting goes back to rank {}: {}.",
                                    causes[0]->most_cost.rank, activity_text(*causes[0]));
  }
  finding.change =
      is_sender ? "The ranks take turns. Send as soon as the data is ready, and do the work that "
                  "does not need the message before the receive, or between MPI_Irecv and the wait."
                : "A large or synchronous send waits for its receive. Receive before the work and "
                  "not after it, or send with MPI_Isend and wait later.";
  return finding;
}

std::optional<Finding> tiny_collectives(const Case& of) {
  const double calls = of.family.steps.needless_visits / of.job().ranks;
  if (calls < 100) return {};
  const Activity& call =
      of.family.first_by([](const Activity& one) { return one.sum.needless_ns; });
  Finding finding = finding_at("tiny-collectives", call, call.most_time.rank);
  finding.evidence = fmt::format(
      "{:.0f} calls of {} on each rank had 1 kB or less, and another followed at once. Each took "
      "{}.",
      calls, call.name, as_time(of.family.steps.needless_ns / of.family.steps.needless_visits));
  finding.change = "Put the values in an array, and make one call for all of them.";
  return finding;
}

std::optional<Finding> uneven_threads(const Case& of) {
  const Activity& cause = of.family.costliest();
  Finding finding = finding_at("thread-imbalance", cause, cause.most_cost.rank);
  const bool stays = 2 * cause.most_cost.ns * of.job().ranks > of.family.work.cost_ns;
  finding.evidence =
      stays ? fmt::format("Thread {} worked for {}, and the {} threads for {} on average.",
                          cause.most_cost.track, as_time(cause.most_cost_ns),
                          cause.tracks / of.job().ranks, as_time(cause.sum.ns / cause.tracks))
            : "Several threads take turns at being the slowest.";
  finding.evidence += fmt::format(" The others waited {} in all at barriers.",
                                  as_time(of.family.steps.waited[WaitState::barrier]));
  finding.change =
      "Share the iterations by their cost: schedule(dynamic) or schedule(guided), or collapse "
      "nested loops.";
  finding.place =
      of.family.first_by([](const Activity& one) { return one.site.function.size(); }).site;
  place_by_samples(of.family, Weight::delay, of.family.work.cost_ns, "the delay", finding);
  return finding;
}

std::optional<Finding> serial_code(const Case& of) {
  double in_teams_ns = 0;
  for (const auto& [key, one] : of.waits.activities)
    in_teams_ns += one.is_in_team && !one.is_joined ? one.sum.ns : 0;
  // A program that hardly uses its threads was not meant to.
  if (in_teams_ns < 0.05 * of.job().ranks * of.waits.run_ns()) return {};
  const Activity& work = of.family.first_by([](const Activity& one) { return one.sum.serial_ns; });
  Finding finding = finding_at("serial-code", work, work.most_time.rank);
  finding.evidence =
      fmt::format("One thread worked for {} between parallel regions, while {} had nothing to do.",
                  as_time(of.family.work.lead_ns / of.job().ranks),
                  of.job().threads / of.job().ranks > 2 ? "the others" : "the other");
  finding.change = "Give this work a parallel region too, or move it out of the loop.";
  place_by_samples(of.family, Weight::time, of.family.work.ns, "it", finding);
  return finding;
}

std::optional<Finding> contended_lock(const Case& of) {
  const Activity& lock =
      of.family.first_by([](const Activity& one) { return one.sum.waited[WaitState::lock]; });
  Finding finding = finding_at("lock-contention", lock, lock.most_waiting.rank);
  finding.evidence =
      fmt::format("{} threads had to wait at {} {:.0f} times, for {} in all.", lock.tracks,
                  lock.name, lock.sum.visits, as_time(lock.sum.waited.total() + lock.sum.ns));
  finding.change =
      "Do the work outside the lock, and hold it only to store the result; or give each thread a "
      "result of its own, as a reduction does.";
  return finding;
}

std::optional<Finding> shared_cores(const Case& of) {
  const model::Crowd& crowd = of.waits.crowds[0];
  Finding finding = finding_at("shared-core", {}, crowd.first_rank);
  finding.evidence = fmt::format("{} busy {} may run only on {} {} of {}, and each queued for {}.",
                                 crowd.threads, crowd.ranks == crowd.threads ? "ranks" : "threads",
                                 crowd.processors.size() > 1 ? "processors" : "processor",
                                 fmt::join(crowd.processors, ","), crowd.host,
                                 as_time(crowd.queued_ns / crowd.threads));
  finding.change =
      "Give each a core: mpirun --map-by slot:PE=THREADS or srun --cpus-per-task, and "
      "OMP_PLACES=cores. If the node has too few, start fewer.";
  const Family all{of.waits.ranked([](const Activity& one) { return one.sum.ns; }), {}, {}};
  double awake_ns = 0;
  for (const Blame::Share& one : functions_of(all.members, Weight::awake)) awake_ns += one.weight;
  place_by_samples(all, Weight::awake, awake_ns, "the busy time", finding);
  return finding;
}

std::optional<Finding> uneven_gpus(const Case& of) {
  const Activity& kernel = of.family.first_by(
      [](const Activity& one) { return one.kind == Activity::Kind::gpu_work ? one.sum.ns : 0; });
  Finding finding = finding_at("rank-imbalance", kernel, kernel.most_time.rank);
  finding.place = {.function = kernel.name, .kernel = kernel.name};
  finding.evidence = fmt::format(
      "This kernel ran for {} on rank {}, and for {} on average.{}", as_time(kernel.most_time.ns),
      kernel.most_time.rank, as_time(kernel.sum.ns / kernel.tracks), where_ranks_wait(of.waits));
  finding.change =
      "Divide the work by its cost. If it is even already, look at that rank's GPU: its clocks, "
      "and who else is using it.";
  return finding;
}

std::optional<Finding> idle_in_exchange(const Case& of) {
  const Activity& call =
      *of.waits.ranked([](const Activity& one) { return one.sum.exchange_ns; })[0];
  Finding finding = finding_at("idle-gpu-in-exchange", call, call.most_time.rank);
  finding.evidence = fmt::format(
      "Between kernels the host waits for the GPU and then exchanges messages, for {} a rank in "
      "{}. A GPU ran kernels for only {:.0f}% of the run.",
      as_time(call.sum.exchange_ns / call.tracks), call.name,
      100 * of.job().kernel_ns / of.job().gpus / of.waits.run_ns());
  finding.change =
      "Compute the boundary first. Then launch the interior in another stream, and copy and send "
      "the halo while it runs.";
  return finding;
}

/// The rest of a run whose later events were lost is taken to be like its beginning.
double scale_of(const model::Waits& waits) {
  return static_cast<double>(waits.trace_end_ns - waits.begin_ns) / std::max(waits.run_ns(), 1.0);
}

std::optional<Finding> judge(const Case& of) {
  constexpr std::array rules{uneven_ranks,     uneven_threads, late_partner,
                             tiny_collectives, serial_code,    contended_lock,
                             shared_cores,     uneven_gpus,    idle_in_exchange};
  if (of.fix.kind == Fix::Kind::balance_all || of.fix.kind == Fix::Kind::remedy ||
      of.fix.gain_ns < std::max(least_gain_ns, of.noise_ns()))
    return {};
  return rules[static_cast<std::size_t>(of.fix.kind) - 1](of);
}

}  // namespace

std::vector<Finding> wait_findings(const model::Waits& waits) {
  std::map<std::uint64_t, Family> families = families_of(waits);
  const double scale = scale_of(waits);
  std::vector<Finding> findings;
  for (const Fix& fix : waits.fixes) {
    std::optional<Finding> finding = judge({waits, fix, families[fix.family]});
    if (!finding) continue;
    finding->gain_ns = scale * fix.gain_ns;
    finding->at_most_ns = scale * std::max(fix.at_most_ns, fix.gain_ns);
    findings.push_back(std::move(*finding));
  }
  return findings;
}

void predict_gain(const model::Waits& waits, Finding& finding) {
  const auto fix = std::ranges::find(waits.fixes, finding.remedy, &Fix::remedy);
  if (finding.remedy.kind == model::Remedy::none || fix == waits.fixes.end()) return;
  // The rules about ranks say what would end a GPU's idling during a call of MPI.
  const bool is_in_mpi = std::ranges::any_of(waits.activities, [&](const auto& one) {
    return one.second.kind == Activity::Kind::mpi && one.second.name == finding.remedy.region;
  });
  if (fix->is_blind && !is_in_mpi) return;
  const double bound_ns = finding.at_most_ns.value_or(finding.gain_ns);
  finding.gain_ns = std::max(scale_of(waits) * fix->gain_ns, 0.0);
  finding.at_most_ns = std::max(bound_ns, finding.gain_ns);
}

}  // namespace sonde::analysis
