#include "waits/balance.hpp"

namespace sonde::waits {
namespace {

using Kind = model::Activity::Kind;

double sum_of(const Movable& movable, std::uint32_t first, std::uint32_t last) {
  return std::reduce(movable.begin() + first, movable.begin() + last);
}

/// Makes the movable part of some work longer by a share of itself, which is -1 at least.
void stretch(const Movable& movable, std::uint32_t first, std::uint32_t last, double share,
             Durations& durations) {
  for (std::uint32_t at = first; at < last; ++at)
    durations.works[at] = std::max(durations.works[at] + share * movable[at], 0.0);
}

}  // namespace

void balance_threads(const Graph& graph, const Movable& movable, Durations& durations) {
  struct Share {
    std::uint32_t first, last;
    double ns;
  };
  std::vector<Share> team;
  // link() has sorted the members of each barrier together.
  for (auto member = graph.barriers.begin(); member != graph.barriers.end(); team.clear()) {
    double total = 0;
    for (const std::uint64_t group = member->group;
         member != graph.barriers.end() && member->group == group; ++member) {
      std::uint32_t step = member->step;
      const std::uint32_t first = graph.tracks[graph.steps[step].track].first;
      while (step > first && !graph.steps[step - 1].has(Step::ends_phase)) --step;
      Share& share =
          team.emplace_back(Share{graph.work_begin(step), graph.steps[member->step].work_end, 0});
      total += share.ns = sum_of(movable, share.first, share.last);
    }
    const double mean = total / static_cast<double>(team.size());
    for (const auto& [first, last, ns] : team) {
      if (ns > 0)
        stretch(movable, first, last, mean / ns - 1, durations);
      else
        durations.works[last - 1] += mean;
    }
  }
}

RankBalance::RankBalance(const model::Waits& waits, std::span<const Habits> habits)
    : habits_(habits), ranks_(waits.job.ranks - waits.job.servers) {
  std::pair<double, std::uint64_t> most_waited{0, 0};
  for (const auto& [key, call] : waits.activities) {
    if (call.kind != Kind::mpi || !call.is_joined || call.leads != ranks_ ||
        call.least_visits != call.most_visits)
      continue;
    if (call.is_collective)
      anchors_.insert(key);
    else
      most_waited = std::max(most_waited, {call.sum.waited.total(), key});
  }
  if (most_waited.first > 0) anchors_.insert(most_waited.second);
}

void RankBalance::add_phases_of(const Graph& graph, const Paths& paths, std::uint32_t lead) {
  const Track& track = graph.tracks[lead];
  double useful_ns = 0;
  for (std::uint32_t index = track.first; index < track.last; ++index) {
    const Step& step = graph.steps[index];
    for (std::uint32_t at = graph.work_begin(index); at < step.work_end; ++at) {
      const Work& work = graph.works[at];
      if (paths.kind(work.label) != Kind::mpi) useful_ns += static_cast<double>(work.ns);
    }
    if (!paths[step.path].is_mpi) useful_ns += static_cast<double>(step.exit - step.entry);
    const std::uint64_t key = paths.key(step.label());
    const bool is_anchor = anchors_.contains(key);
    if (!is_anchor && index + 1 < track.last) continue;
    phases_.push_back({is_anchor ? key + (++visits_[{lead, step.path}] << 2U) : 0, step.entry,
                       step.work_end - 1, std::exchange(useful_ns, 0)});
  }
}

void RankBalance::find_phases(Mail& mail, const Graph& graph, const Paths& paths) {
  phases_.clear();
  phases_of_lead_.assign(graph.tracks.size(), {});
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index) {
    if (!graph.leads(graph.tracks[index]) || habits_[index].is_of_server) continue;
    const std::size_t first = phases_.size();
    add_phases_of(graph, paths, index);
    phases_of_lead_[index] = {first, phases_.size()};
  }
  using Keys = std::vector<std::uint64_t>;
  Keys keys(phases_.size());
  std::ranges::transform(phases_, keys.begin(), &Phase::key);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  keys = mail.agree(std::move(keys), [](Keys& all, const Keys& other) {
    Keys both;
    std::ranges::set_union(all, other, std::back_inserter(both));
    all = std::move(both);
  });
  for (Phase& phase : phases_) phase.key = std::ranges::lower_bound(keys, phase.key) - keys.begin();
  keys_ = keys.size();
}

void RankBalance::for_each_share(const Graph& graph, const Track& track, auto visit) const {
  std::uint32_t step = track.first;
  const auto [first, last] = phases_of_lead_[track.lead];
  for (std::size_t phase = first; phase < last && step < track.last; ++phase) {
    const std::uint32_t begin = graph.work_begin(step);
    while (step < track.last && graph.steps[step].entry <= phases_[phase].end_ns) ++step;
    visit(phase, begin, graph.work_begin(step));
  }
}

void RankBalance::balance(Mail& mail, const Graph& graph, const Movable& movable, Aim aim,
                          Durations& durations) const {
  // The threads of a rank work side by side, so the busiest says how long the rank takes.
  std::vector<double> movable_ns(phases_.size());
  for (const Track& track : graph.tracks) {
    for_each_share(graph, track, [&](std::size_t phase, std::uint32_t first, std::uint32_t last) {
      movable_ns[phase] = std::max(movable_ns[phase], sum_of(movable, first, last));
    });
  }
  const auto load_of = [&](std::size_t phase) {
    return aim == Aim::even_total ? phases_[phase].useful_ns : movable_ns[phase];
  };
  struct Sum {
    double load = 0;
    double movable = 0;
    double ranks = 0;

    Sum operator+(const Sum& other) const {
      return {load + other.load, movable + other.movable, ranks + other.ranks};
    }
  };
  std::vector<Sum> sums(keys_);
  for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
    Sum& sum = sums[phases_[phase].key];
    sum = sum + Sum{load_of(phase), movable_ns[phase], 1};
  }
  sums = mail.agree(std::move(sums), [](auto& all, const auto& other) {
    std::ranges::transform(all, other, all.begin(), std::plus{});
  });

  std::vector<double> shares(phases_.size());
  for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
    const Sum& sum = sums[phases_[phase].key];
    if (sum.ranks != ranks_ || sum.movable == 0) continue;
    // What divides this work unevenly often divides the rest of a step so too, and a cure evens out
    // both. But no rank that has too little of it is relieved of other work.
    constexpr double most_beside = 10;
    const double to_even = sum.movable / sum.ranks - movable_ns[phase];
    const double change = std::clamp(sum.load / sum.ranks - load_of(phase),
                                     to_even > 0 ? to_even : most_beside * to_even, sum.movable);
    if (movable_ns[phase] > 0)
      shares[phase] = std::max(change / movable_ns[phase], -1.0);
    else
      durations.works[phases_[phase].last_work] += std::max(change, 0.0);
  }
  for (const Track& track : graph.tracks) {
    for_each_share(graph, track, [&](std::size_t phase, std::uint32_t first, std::uint32_t last) {
      stretch(movable, first, last, shares[phase], durations);
    });
  }
}

}  // namespace sonde::waits
