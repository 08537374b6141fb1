#include "waits/fixes.hpp"

#include "waits/gpu_fixes.hpp"

#include "analysis/advice/families.hpp"

namespace sonde::waits {
namespace {

using model::Fix;
using Kind = model::Activity::Kind;

struct Candidate {
  Fix fix;
  double promise_ns;  ///< a rough gain, to choose by
};

void add_candidates(std::uint64_t key, const analysis::Family& family, const model::Waits& waits,
                    std::vector<Candidate>& found) {
  const auto add = [&](Fix::Kind kind, double at_most_ns, double promise_ns) {
    // A balance gains about the mean wait. If no fix is left, the events are not read again.
    const double most_ns =
        kind <= Fix::Kind::balance_threads ? std::min(1.25 * promise_ns, at_most_ns) : at_most_ns;
    if (most_ns >= analysis::noise_ns_of(kind, family, waits))
      found.push_back({{kind, key, at_most_ns}, std::min(promise_ns, at_most_ns)});
  };
  const model::JobFigures& job = waits.job;
  const model::ActivityFigures& work = family.work;
  const model::ActivityFigures& steps = family.steps;
  const double threads = std::max(job.threads, 1);
  if (job.ranks - job.servers > 1) {
    add(Fix::Kind::balance_ranks, work.path_ns,
        std::min(work.cost_ns, job.mpi_wait_ns) / job.ranks);
    add(Fix::Kind::overlap, family.most_waiting_ns,
        (steps.waited[WaitState::late_sender] + steps.waited[WaitState::late_receiver]) /
            job.ranks);
    add(Fix::Kind::batch_collectives, family.most_in_steps_ns, steps.needless_ns / job.ranks);
  }
  if (job.ranks > 1 && job.gpus > 1) {
    for (const model::Activity* one : family.members) {
      if (one->kind == Kind::gpu_work)
        add(Fix::Kind::balance_gpus, one->most_time.ns,
            one->most_time.ns - one->sum.ns / one->tracks);
    }
  }
  add(Fix::Kind::balance_threads, work.path_ns,
      (steps.waited[WaitState::barrier] + steps.waited[WaitState::task]) / threads);
  if (steps.waited[WaitState::lock] > 0)
    add(Fix::Kind::unlock, family.most_in_steps_ns,
        (steps.waited[WaitState::lock] + steps.ns) / threads);
  if (job.threads > job.ranks && 2 * work.serial_ns > work.lead_ns)
    add(Fix::Kind::parallelise, work.path_ns, work.path_ns * (1 - job.ranks / threads));
}

/// The work of a family, or with none all of the program's own.
Movable work_of(const Window& window, std::optional<std::uint64_t> family,
                const Durations& durations) {
  std::vector<bool> is_chosen(window.paths.labels());
  for (PathId path = 0; path < window.paths.tree().size(); ++path) {
    for (const Label label : {Label(path, Label::own), Label(path, Label::before)}) {
      is_chosen[label.number()] = window.paths.kind(label) == Kind::work &&
                                  (!family || window.paths.family(label) == family);
    }
  }
  Movable movable = durations.works;
  for (std::size_t at = 0; at < movable.size(); ++at) {
    if (!is_chosen[window.graph.works[at].label.number()]) movable[at] = 0;
  }
  return movable;
}

void for_each_step_of(const Window& window, std::uint64_t family, auto visit) {
  for (std::uint32_t index = 0; index < window.graph.track_steps(); ++index) {
    if (window.paths.family(window.graph.steps[index].label()) == family) visit(index);
  }
}

void parallelise(const Window& window, const Movable& serial, Durations& durations) {
  const Graph& graph = window.graph;
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index) {
    const int threads = std::max(window.habits[index].team_size, 1);
    const Track& track = graph.tracks[index];
    for (std::uint32_t at = graph.work_begin(track.first); at < graph.work_begin(track.last); ++at)
      durations.works[at] -= serial[at] * (threads - 1) / threads;
  }
}

/// A thread that gets no processor is also slow to notice that its wait is over.
void spread_over_cores(const Window& window, Durations& durations) {
  constexpr double prompt_ns = 20'000;
  const Graph& graph = window.graph;
  for (std::uint32_t index = 0; index < graph.track_steps(); ++index) {
    const Habits& habits = window.habits[graph.steps[index].track];
    if (!habits.uncrowded) continue;
    for (std::uint32_t at = graph.work_begin(index); at < graph.steps[index].work_end; ++at)
      durations.works[at] *= 1 - habits.awake_share * (1 - *habits.uncrowded);
    durations.steps[index] -=
        habits.awake_share * std::max(durations.steps[index] - prompt_ns, 0.0);
  }
}

}  // namespace

std::vector<Fix> choose_fixes(const model::Waits& waits, double least_ns, std::size_t most) {
  std::vector<Candidate> candidates;
  for (const auto& [key, family] : analysis::families_of(waits))
    add_candidates(key, family, waits, candidates);
  double exchange_ns = 0;
  for (const auto& [key, one] : waits.activities) exchange_ns += one.sum.exchange_ns;
  if (const model::JobFigures& job = waits.job; exchange_ns > 0) {
    const double idle_ns = waits.run_ns() - job.kernel_ns / job.gpus;
    candidates.push_back({{Fix::Kind::hide_exchange, 0, idle_ns}, idle_ns});
  }
  if (!waits.crowds.empty()) {
    const double queued_ns = waits.crowds[0].queued_ns / waits.crowds[0].threads;
    candidates.push_back({{Fix::Kind::spread_over_cores, 0, queued_ns}, queued_ns});
  }
  std::erase_if(candidates, [&](const Candidate& one) { return 2 * one.promise_ns < least_ns; });
  std::ranges::stable_sort(candidates, std::greater{}, &Candidate::promise_ns);
  std::vector<Fix> fixes(candidates.size());
  std::ranges::transform(candidates, fixes.begin(), &Candidate::fix);
  const auto first = std::span(fixes).first(std::min(fixes.size(), most));
  if (std::ranges::count(first, Fix::Kind::overlap, &Fix::kind) > 0)
    fixes.insert(fixes.begin(), Fix{});
  fixes.resize(std::min(fixes.size(), most));
  return fixes;
}

void apply(const Fix& fix, const Window& window, Durations& durations) {
  const auto drop = [&](std::uint32_t step) {
    durations.steps[step] = 0;
    durations.ignored[step] = Durations::all_states;
  };
  const auto balance_ranks = [&](std::optional<std::uint64_t> family) {
    window.ranks.balance(window.mail, window.graph, work_of(window, family, durations),
                         RankBalance::Aim::even_total, durations);
  };
  switch (fix.kind) {
    case Fix::Kind::balance_all:
      balance_gpus(window, std::nullopt, durations);
      return balance_ranks(std::nullopt);
    case Fix::Kind::balance_ranks:
      return balance_ranks(fix.family);
    case Fix::Kind::balance_threads:
      return balance_threads(window.graph, work_of(window, fix.family, durations), durations);
    case Fix::Kind::overlap:
      return for_each_step_of(window, fix.family, [&](std::uint32_t step) {
        durations.ignored[step] =
            Durations::bit(WaitState::late_sender) | Durations::bit(WaitState::late_receiver);
      });
    case Fix::Kind::batch_collectives:
      return for_each_step_of(window, fix.family, [&](std::uint32_t step) {
        if (window.graph.is_needless(step)) drop(step);
      });
    case Fix::Kind::parallelise:
      return parallelise(window, work_of(window, fix.family, durations), durations);
    case Fix::Kind::unlock:
      return for_each_step_of(window, fix.family, drop);
    case Fix::Kind::spread_over_cores:
      return spread_over_cores(window, durations);
    case Fix::Kind::balance_gpus:
      return balance_gpus(window, fix.family, durations);
    case Fix::Kind::hide_exchange:
      return hide_exchanges(window, durations);
    case Fix::Kind::remedy:
      return;
  }
}

void make_network_ideal(const Graph& graph, const Paths& paths, Durations& durations) {
  for (std::uint32_t index = 0; index < graph.track_steps(); ++index) {
    if (paths[graph.steps[index].path].is_mpi) durations.steps[index] = 0;
  }
}

}  // namespace sonde::waits
