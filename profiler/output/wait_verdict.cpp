// The sentences and the efficiencies of a job's waits.
#include <fmt/format.h>

#include "analysis/activities.hpp"
#include "output/waits.hpp"
#include "support/units.hpp"

namespace sonde::output {
namespace {

using model::Activity;
using support::as_time;

double ratio(double part, double whole) { return whole > 0 ? std::min(part / whole, 1.0) : 1; }

std::string percent(double share) {
  return share < 0.0005 || share >= 0.0995 ? fmt::format("{:.0f}%", 100 * share)
                                           : fmt::format("{:.1f}%", 100 * share);
}

std::string time_of_leads(const model::Waits& waits) {
  const model::JobFigures& job = waits.job;
  std::vector<std::string> parts;
  const auto add = [&](bool applies, double ns, std::string_view what) {
    if (applies)
      parts.push_back(fmt::format("{} {}", percent(ratio(ns, job.ranks * waits.run_ns())), what));
  };
  add(true, job.work_ns, "useful work");
  add(job.ranks > 1, job.mpi_wait_ns, "waiting for other ranks");
  add(job.ranks > 1, job.transfer_ns, "transfer");
  add(job.threads > job.ranks, job.threading_ns, "waiting for other threads");
  add(job.gpus > 0, job.gpu_wait_ns, "waiting for the GPU");
  add(job.gpu_call_ns > 0, job.gpu_call_ns, "other time in GPU calls");
  return fmt::format("{} took {}: {}.",
                     job.ranks > 1 ? fmt::format("The {} ranks", job.ranks) : "The run",
                     as_time(waits.run_ns()), fmt::join(parts, ", "));
}

std::string largest_cause(const model::Waits& waits) {
  const auto causes = waits.ranked([](const Activity& one) { return one.sum.cost_ns; });
  const double all_ns = std::max(waits.job.ranks, waits.job.threads) * waits.run_ns();
  if (causes.empty() || causes[0]->sum.cost_ns < all_ns / 100)
    return "No delay costs 1% of the time.";
  const Activity& cause = *causes[0];
  const auto functions = analysis::functions_of({causes.data(), 1}, analysis::Weight::delay);
  const bool has_function = !functions.empty() && 2 * functions[0].weight > cause.sum.cost_ns;
  const std::string who = analysis::who_text(cause.most_cost, cause, waits);
  const std::string what = !has_function ? analysis::activity_text(cause)
                           : cause.region.empty()
                               ? analysis::place_text(functions[0].place)
                               : analysis::place_text(functions[0].place) + " in " + cause.region;
  return fmt::format("The costliest delay is in {}{}: it made others wait for {} in all.", what,
                     who.empty() ? ""
                     : 3 * cause.most_cost.ns > 2 * cause.sum.cost_ns
                         ? ", on " + who
                         : ", in several places, most on " + who,
                     as_time(cause.sum.cost_ns));
}

}  // namespace

std::vector<std::string> verdict_of(const model::Waits& waits) {
  const model::JobFigures& job = waits.job;
  if (job.ranks == 0) return {};
  std::vector<std::string> sentences{time_of_leads(waits)};
  if (job.threads > job.ranks) {
    sentences.push_back(
        fmt::format("The {} threads worked for {} of that time.", job.threads,
                    percent(ratio(job.team_work_ns, job.threads * waits.run_ns()))));
  }
  if (job.gpus > 0) {
    sentences.push_back(
        fmt::format("{} idle for {} of it.",
                    job.gpus > 1 ? fmt::format("The {} GPUs were", job.gpus) : "The GPU was",
                    percent(1 - ratio(job.busy_ns, job.gpus * waits.run_ns()))));
  }
  sentences.push_back(largest_cause(waits));
  return sentences;
}

std::vector<std::string> notes_on(const model::Waits& waits) {
  const model::JobFigures& job = waits.job;
  std::vector<std::string> notes;
  if (waits.trace_end_ns > waits.end_ns) {
    notes.push_back(
        fmt::format("Waits are known for the first {} of {} only, since there was no room for more "
                    "events. Gains "
                    "are scaled to the whole run.",
                    as_time(waits.run_ns()),
                    as_time(static_cast<double>(waits.trace_end_ns - waits.begin_ns))));
  }
  if (job.ranks > 1 && job.unjoined_ns > 0.05 * job.ranks * waits.run_ns()) {
    notes.push_back(fmt::format(
        "{} of the time is in MPI calls that nothing ties to another rank, such as one-sided, "
        "neighbourhood and file calls. Any waiting in them counts as transfer.",
        percent(ratio(job.unjoined_ns, job.ranks * waits.run_ns()))));
  }
  if (job.servers > 0) {
    notes.push_back(fmt::format(
        "Rank {}{} mostly waits for requests, as a manager does. Such ranks get no work when a "
        "replay balances the others.",
        job.first_server, job.servers > 1 ? fmt::format(", like {} more,", job.servers - 1) : ""));
  }
  if (job.out_of_order > 0) {
    notes.push_back(fmt::format(
        "Messages and launches that seem to arrive before they start, and are left out: {:.0f}.",
        job.out_of_order));
  }
  return notes;
}

analysis::Timeline timeline_with(const model::Waits* waits, analysis::TimelineSink& sink) {
  if (waits == nullptr) return sink.take();
  for (const auto& [rank, track, begin_ns, end_ns] : waits->stretches)
    sink.mark_critical(rank, track, begin_ns, end_ns);
  analysis::Timeline timeline = sink.take();
  timeline.verdict = verdict_of(*waits);
  return timeline;
}

std::vector<Efficiency> efficiencies_of(const model::Waits& waits) {
  const model::JobFigures& job = waits.job;
  const double run = waits.run_ns();
  std::vector<Efficiency> all;
  if (job.ranks > 1) {
    const double most = job.most_useful.ns;
    all = {{"parallel", "Parallel efficiency", 0, ratio(job.useful_ns / job.ranks, run)},
           {"load_balance", "Load balance", 1, ratio(job.useful_ns / job.ranks, most)},
           {"communication", "Communication", 1, ratio(most, run)}};
    if (waits.ideal_network_ns > 0) {
      all.push_back({"serialisation", "Serialisation", 2, ratio(most, waits.ideal_network_ns)});
      all.push_back({"transfer", "Transfer", 2, ratio(waits.ideal_network_ns, run)});
    }
  }
  if (job.threads > job.ranks)
    all.push_back({"threads", "Thread efficiency", 0, ratio(job.team_work_ns / job.threads, run)});
  if (job.gpus == 0) return all;
  const double kernels = job.kernel_ns / job.gpus;
  all.insert(
      all.end(),
      {{"gpu_parallel", "GPU efficiency", 0, ratio(kernels, run)},
       {"gpu_load_balance", "Load balance", 1, ratio(kernels, job.most_kernel_ns)},
       {"gpu_communication", "Communication", 1, ratio(job.most_kernel_ns, job.most_busy_ns)},
       {"gpu_orchestration", "Orchestration", 1, ratio(job.most_busy_ns, run)},
       {"offload", "Offload efficiency", 0,
        ratio(job.work_ns, job.work_ns + job.gpu_wait_ns + job.gpu_call_ns)}});
  return all;
}

}  // namespace sonde::output
