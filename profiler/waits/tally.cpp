#include "waits/tally.hpp"

#include "waits/gpu_fixes.hpp"

#include "analysis/call_sites.hpp"

namespace sonde::waits {
namespace {

using Kind = model::Activity::Kind;

bool is_quiet(const Work& work, const Blame& blame) {
  return blame.cost <= static_cast<double>(work.ns) / 10;
}

void add_blame(const Blame& blame, double ns, bool is_lead, model::ActivityFigures& sum) {
  sum.ns += ns;
  sum.lead_ns += is_lead ? ns : 0;
  sum.visits += 1;
  sum.path_ns += blame.on_path;
  sum.cost_ns += blame.cost;
  sum.passed_on_ns += blame.passed_on;
  if (blame.cost > 0 && ns > 0) sum.cost_rates += blame.cost / ns;
}

using Interval = std::pair<std::int64_t, std::int64_t>;

double length_of_union(std::vector<Interval>& intervals) {
  std::ranges::sort(intervals);
  std::int64_t length = 0;
  std::int64_t reach = 0;
  for (const auto& [begin, end] : intervals) {
    length += std::max(end, reach) - std::max(begin, reach);
    reach = std::max(reach, end);
  }
  return static_cast<double>(length);
}

}  // namespace

void Tally::add(Mail& mail, const Graph& graph) {
  const Blames blames = blame(mail, graph, paths_, path_end_ns_);
  tracks_.resize(graph.tracks.size());
  cache_.resize(paths_.labels(), {none, nullptr});
  for (std::uint32_t track = 0; track < graph.tracks.size(); ++track)
    add_track(graph, blames, track);
  for (const auto& [index, first_ns] : graph.first_comers) {
    const Step& step = graph.steps[index];
    if (step.state != WaitState::late_reduce) continue;
    const auto early =
        static_cast<double>(std::clamp(first_ns, step.entry, step.ready) - step.entry);
    model::Waiting& waited = tracks_[step.track].entries[step.label()].sum.waited;
    waited[WaitState::early_reduce] += early;
    waited[WaitState::late_reduce] -= early;
  }
  add_samples(graph, blames);
  add_gpus(graph);
  for (const Exchange& exchange : exchanges_of(graph, paths_)) {
    for (const Step& step :
         std::span(graph.steps).subspan(exchange.first, exchange.last - exchange.first)) {
      if (step.has(Step::has_message))
        tracks_[step.track].entries[step.label()].sum.exchange_ns +=
            static_cast<double>(step.exit - step.entry);
    }
  }
  waits_.job.out_of_order += static_cast<double>(graph.out_of_order);
  if (!keeps_stretches_) return;
  waits_.stretches.insert(waits_.stretches.end(), blames.stretches.begin(), blames.stretches.end());
  waits_.keep_longest_stretches();
}

void Tally::add_track(const Graph& graph, const Blames& blames, std::uint32_t index) {
  const Track& track = graph.tracks[index];
  OfTrack& own = tracks_[index];
  const bool is_lead = graph.leads(track);
  const auto entry_of = [&](Label label) -> Entry& {
    auto& [cached_track, entry] = cache_[label.number()];
    if (std::exchange(cached_track, index) != index) entry = &own.entries[label];
    return *entry;
  };
  if (is_lead && track.first < track.last) begin_ns_ = std::min(begin_ns_, graph.begin_ns(track));
  for (std::uint32_t at = track.first; at < track.last; ++at) {
    const Step& step = graph.steps[at];
    for (std::uint32_t item = graph.work_begin(at); item < step.work_end; ++item) {
      const Work& work = graph.works[item];
      model::ActivityFigures& sum = entry_of(work.label).sum;
      add_blame(blames.works[item], static_cast<double>(work.ns), is_lead, sum);
      sum.quiet_visits += is_quiet(work, blames.works[item]) ? 1 : 0;
      if (own.has_forked && paths_[work.label.row(paths_.tree())].team == 0)
        own.since_fork[work.label] += static_cast<double>(work.ns);
    }
    if (step.has(Step::forks)) {
      own.has_forked = true;
      for (const auto& [label, ns] : own.since_fork) entry_of(label).sum.serial_ns += ns;
      own.since_fork.clear();
    }
    Entry& entry = entry_of(step.label());
    const auto waiting = static_cast<double>(step.waiting());
    add_blame(blames.steps[at], static_cast<double>(step.own_ns()), is_lead, entry.sum);
    entry.is_collective |= step.has(Step::is_collective);
    entry.sum.waited[step.state] += waiting;
    entry.sum.waits_squared += waiting * waiting;
    if (step.has(Step::serves)) own.serving_ns += waiting;
    if (!graph.is_needless(at)) continue;
    entry.sum.needless_visits += 1;
    entry.sum.needless_ns += static_cast<double>(step.exit - step.entry);
  }
}

void Tally::add_samples(const Graph& graph, const Blames& blames) {
  std::uint32_t step = 0;
  for (const Sample& sample : graph.samples) {
    while (graph.steps[step].work_end <= sample.work) ++step;
    tracks_[graph.steps[step].track].awake_ns += sample.ns - sample.blocked_ns;
    const Work& work = graph.works[sample.work];
    const Blame& blame = blames.works[sample.work];
    model::SampledLine& line = lines_[{work.label, sample.line}];
    line.ns += sample.ns;
    line.awake_ns += sample.ns - sample.blocked_ns;
    const double share = work.ns > 0 ? sample.ns / static_cast<double>(work.ns) : 0;
    line.path_ns += share * blame.on_path;
    line.blamed += share * blame.cost;
    if (is_quiet(work, blame)) line.quiet_ns += sample.ns;
  }
}

void Tally::add_gpus(const Graph& graph) {
  std::map<std::uint32_t, std::pair<std::vector<Interval>, std::vector<Interval>>> gpus;
  for (const Track& track : graph.tracks) {
    if (!track.is_gpu()) continue;
    auto& [kernels, all] = gpus[track.gpu];
    for (std::uint32_t at = track.first; at < track.last; ++at) {
      const Work& work = graph.works[graph.work_begin(at)];
      all.emplace_back(graph.steps[at].entry - work.ns, graph.steps[at].entry);
      if (paths_[work.label.path()].kind == FrameKind::kernel) kernels.push_back(all.back());
    }
  }
  for (auto& [track, intervals] : gpus) {
    tracks_[track].kernel_ns += length_of_union(intervals.first);
    tracks_[track].busy_ns += length_of_union(intervals.second);
  }
}

model::JobFigures Tally::figures_of(const Graph& graph, std::uint32_t index) const {
  const Track& track = graph.tracks[index];
  const OfTrack& own = tracks_[index];
  model::JobFigures all;
  for (const auto& [label, entry] : own.entries) {
    const double waited = entry.sum.waited.total();
    const Kind kind = paths_.kind(label);
    if (kind == Kind::work) all.work_ns += entry.sum.ns;
    if (kind == Kind::threading) all.threading_ns += entry.sum.ns + waited;
    if (kind == Kind::gpu_call) all.gpu_call_ns += entry.sum.ns;
    if (kind == Kind::gpu_call) all.gpu_wait_ns += waited;
    if (kind == Kind::mpi) all.transfer_ns += entry.sum.ns;
    if (kind == Kind::mpi) all.mpi_wait_ns += waited;
    if (kind == Kind::mpi && label.side() == Label::own) all.unjoined_ns += entry.sum.ns;
    if (paths_[label.row(paths_.tree())].team != 0) all.threads = 1;
  }
  all.team_work_ns = all.threads * all.work_ns;
  if (!graph.leads(track)) {
    return {.threads = all.threads,
            .gpus = track.gpu == index ? 1 : 0,
            .team_work_ns = all.team_work_ns,
            .kernel_ns = own.kernel_ns,
            .most_kernel_ns = own.kernel_ns,
            .busy_ns = own.busy_ns,
            .most_busy_ns = own.busy_ns};
  }
  all.ranks = 1;
  all.useful_ns = all.work_ns + all.threading_ns + all.gpu_call_ns + all.gpu_wait_ns;
  all.most_useful = {all.useful_ns, track.rank, track.number};
  return all;
}

/// A server works little, and waits for whoever asks next. Most ranks of a job are no servers.
void Tally::find_servers(Mail& mail, const Graph& graph,
                         std::span<const model::JobFigures> figures) {
  const auto add_up = [](model::JobFigures& all, const model::JobFigures& other) {
    all.merge(other);
  };
  const model::JobFigures job = mail.agree(waits_.job, add_up);
  const auto serves = [&](std::uint32_t lead) {
    return 4 * figures[lead].useful_ns < job.most_useful.ns &&
           2 * tracks_[lead].serving_ns > figures[lead].mpi_wait_ns;
  };
  model::JobFigures servers;
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index) {
    if (!graph.leads(graph.tracks[index]) || !serves(index)) continue;
    servers.merge({.servers = 1,
                   .first_server = graph.tracks[index].rank,
                   .servers_useful_ns = figures[index].useful_ns});
  }
  if (2 * mail.agree(servers, add_up).servers > job.ranks) return;
  waits_.job.merge(servers);
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index)
    habits[index].is_of_server = serves(graph.tracks[index].lead);
}

void Tally::add_activities(const Graph& graph) {
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index) {
    const Track& track = graph.tracks[index];
    for (const auto& [label, entry] : tracks_[index].entries) {
      const auto [known, is_new] = waits_.activities.try_emplace(paths_.key(label));
      if (is_new) {
        known->second = paths_.activity(label);
        known->second.is_poll = known->second.kind == model::Activity::Kind::mpi &&
                                (paths_[label.path()].roles & model::role::poll) != 0;
      }
      const auto most = [&](double ns) { return model::Most{ns, track.rank, track.number}; };
      const double waited = entry.sum.waited.total();
      model::Activity one{.is_collective = entry.is_collective,
                          .sum = entry.sum,
                          .most_time = most(entry.sum.ns),
                          .most_waiting = most(waited),
                          .most_cost = most(entry.sum.cost_ns),
                          .most_cost_ns = entry.sum.ns,
                          .tracks = 1,
                          .waiting_tracks = waited > 0 ? 1 : 0};
      if (graph.leads(track) && !habits[index].is_of_server) {
        one.leads = 1;
        one.least_visits = one.most_visits = entry.sum.visits;
      }
      known->second.merge(one);
    }
  }
  for (auto& [key, line] : lines_) {
    line.place = analysis::place_of(paths_.tree().frames()[key.second]);
    line.place.offset = 0;
    waits_.activities.at(paths_.key(key.first))
        .merge({.lines = {{line.place.location().text(), line}}});
  }
}

model::Waits Tally::total(Mail& mail, const Graph& graph, const model::Events& events) {
  habits.assign(graph.tracks.size(), {});
  std::vector<model::JobFigures> figures;
  std::vector<double> awake_ns;
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index) {
    waits_.job.merge(figures.emplace_back(figures_of(graph, index)));
    habits[graph.tracks[index].lead].team_size += figures.back().threads;
    const double work_ns = std::max(figures.back().work_ns, figures.back().team_work_ns);
    awake_ns.push_back(std::min(tracks_[index].awake_ns, work_ns));
    habits[index].awake_share = work_ns > 0 ? awake_ns.back() / work_ns : 0;
  }
  find_servers(mail, graph, figures);
  add_activities(graph);
  model::Waits all =
      mail.agree(std::move(waits_), [](auto& own, auto&& other) { own.merge(other); });
  all.end_ns = path_end_ns_;
  all.begin_ns = std::min(-mail.most(-begin_ns_), all.end_ns);
  all.crowds = find_crowds(mail, events, awake_ns, all.run_ns(), habits);
  return all;
}

}  // namespace sonde::waits
