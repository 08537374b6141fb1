#include "waits/track_builder.hpp"

namespace sonde::waits {
namespace {

using model::Event;
using model::EventKind;
namespace role = model::role;

// What measuring a visit takes outside the visit, in readings of the clock.
constexpr std::uint32_t readings_of_region = 1;
constexpr std::uint32_t readings_of_call = 6;

}  // namespace

void TrackBuilder::add(std::span<const Event> events) {
  probe_ = none;
  for (const Event& event : events) {
    if (since_ < 0) {
      const bool may_have_idled =
          graph_.leads(track()) || track().is_gpu() || event.kind != EventKind::begin ||
          paths_.tree().frames().kind(rank_.frames[event.frame]) == FrameKind::parallel;
      since_ = may_have_idled ? std::min(rank_.begin_ns, event.ns) : event.ns;
    }
    track().is_gpu() ? add_on_gpu(event) : add_on_host(event);
  }
}

void TrackBuilder::finish(std::int64_t rank_end_ns, std::int64_t job_end_ns) {
  const bool leads = graph_.leads(track());
  if (since_ < 0 && !leads) return;
  if (since_ < 0) since_ = rank_.begin_ns;
  end_spin();
  if (!leads) return void(step(since_, since_, model::root_path, false));
  work_until(std::max(since_, rank_end_ns), top());
  const FrameId end = paths_.intern({FrameKind::call, "the end of the run", "mpi"});
  step(since_, std::max(since_, job_end_ns) + 1, paths_.child(model::root_path, end));
  attach({.kind = EventKind::collective, .link = 1, .communicator = ~std::uint64_t{0}});
}

bool TrackBuilder::polls(PathId path) const {
  const Paths::Facts& call = paths_[path];
  return (call.roles & (role::poll | role::receive)) != 0 && (call.roles & role::probe) == 0;
}

std::uint64_t TrackBuilder::key_in_rank(std::uint64_t link, Join join) const {
  return mixed(mixed(track().rank, static_cast<std::uint64_t>(join)), link);
}

void TrackBuilder::add_on_host(const Event& event) {
  if (event.kind == EventKind::sample) return sample(event);
  if (std::exchange(may_fork_, false)) {
    if (event.join == Join::fork) return fork(event);
    work_until(open_.back().ns, paths_[top()].parent);
  }
  if (event.kind == EventKind::begin) return begin(event);
  if (event.kind == EventKind::end) return end(event.ns);
  if ((event.kind == EventKind::launch || event.join >= Join::stream) && !rank_.has_gpu) return;
  const FrameKind kind = paths_[top()].kind;
  if (is_call(kind) || kind == FrameKind::barrier) return joins_.push_back(event);
  if (event.kind == EventKind::release || event.kind == EventKind::acquire) signal(event);
}

void TrackBuilder::add_on_gpu(const Event& event) {
  if (event.kind == EventKind::begin) {
    const FrameId frame = rank_.frames[event.frame];
    open_.push_back({paths_.child(model::root_path, frame), frame, event.ns, 0});
    if (open_.size() == 1) step(since_, event.ns, top(), false);
  } else if (event.kind == EventKind::arrival) {
    if (open_.size() == 1 && track().first < graph_.steps.size()) attach(event);
  } else if (event.kind == EventKind::end) {
    if (open_.size() == 1) work_until(event.ns, top());
    open_.pop_back();
  }
}

void TrackBuilder::begin(const Event& event) {
  const PathId parent = top();
  if (is_call(paths_[parent].kind)) return void(++depth_in_call_);
  const FrameId frame = rank_.frames[event.frame];
  const PathId path = paths_.child(parent, frame);
  const FrameKind kind = paths_[path].kind;
  if (paths_[parent].kind == FrameKind::barrier) {
    step(since_, event.ns, parent);  // it has waited for a task to run
  } else if (spin_.polls == 0 || !continues_spin(path, event.ns)) {
    end_spin();
    may_fork_ = kind == FrameKind::parallel;
    if (!may_fork_)
      work_until(event.ns, parent, is_call(kind) ? readings_of_call : readings_of_region);
  }
  open_.push_back({path, frame, event.ns, joins_.size()});
}

void TrackBuilder::end(std::int64_t ns) {
  if (depth_in_call_ > 0) return void(--depth_in_call_);
  const Open row = open_.back();
  open_.pop_back();
  const FrameKind kind = paths_[row.path].kind;
  if (is_call(kind)) return end_call(row, ns);
  end_spin();
  if (kind != FrameKind::barrier) return work_until(ns, row.path, readings_of_region);
  step(since_, ns, row.path);
  attach_joins(row.first_join);
}

void TrackBuilder::end_call(const Open& call, std::int64_t ns) {
  const Paths::Facts& facts = paths_[call.path];
  const auto has = [&](model::Roles any_of) { return (facts.roles & any_of) != 0; };
  const bool has_joins = joins_.size() > call.first_join;
  if (!has_joins && polls(call.path)) {
    if (spin_.polls++ == 0) spin_.begin = call.ns;
    spin_.path = call.path;
    spin_.polling_ns += ns - std::exchange(since_, ns);
    return;
  }
  const bool is_blocking_copy = has_joins && joins_.back().kind == EventKind::launch &&
                                !has(role::launch | role::asynchronous);
  const bool synchronises =
      has(role::wait | role::poll | role::own) || (has(role::free) && !has(role::asynchronous));
  const bool awaits_gpu =
      facts.kind == FrameKind::gpu_call && rank_.has_gpu && (synchronises || is_blocking_copy);
  if (has_joins || awaits_gpu || has(role::probe)) {
    const std::int64_t entry = spin_.polls > 0 ? spin_.begin : call.ns;
    spin_ = {};
    if (Step& made = step(entry, ns, call.path); awaits_gpu) made.flags |= Step::awaits_gpu;
    if (has(role::probe)) probe_ = static_cast<std::uint32_t>(graph_.steps.size() - 1);
    return attach_joins(call.first_join);
  }
  const bool starts_job = facts.is_mpi && has(role::initialise) && rank_.is_in_first_window &&
                          rank_.begin_ns == 0 && track().first == graph_.steps.size() &&
                          paths_.tree()[call.path].name != "MPI_Finalize";
  if (!starts_job) return work_until(ns, call.path);
  since_ = rank_.begin_ns = ns;
  works_.clear();
  work_of_path_.clear();
  samples_.clear();
}

void TrackBuilder::fork(const Event& event) {
  Open& row = open_.back();
  const bool is_leader = event.kind == EventKind::release;
  if (is_leader) {
    work_until(event.ns, paths_[row.path].parent, readings_of_call);
    rank_.forks[event.link] = row.path;
  } else if (const auto leader = rank_.forks.find(event.link); leader != rank_.forks.end()) {
    row.path = leader->second;  // a worker's track lacks the regions around the team
  }
  step(since_, event.ns, row.path, is_leader).flags |=
      Step::ends_phase | (is_leader ? Step::forks : 0);
  attach(event);
}

void TrackBuilder::signal(const Event& event) {
  const bool has_just_waited = event.kind == EventKind::acquire && works_.empty() &&
                               track().first < graph_.steps.size() && !open_.empty() &&
                               graph_.steps.back().exit == open_.back().ns;
  if (!has_just_waited) {
    end_spin();
    work_until(event.ns, top(), readings_of_region);
    step(event.ns, event.ns, top(), false);
  }
  attach(event);
}

void TrackBuilder::sample(const Event& event) {
  const FrameKind kind = paths_[top()].kind;
  if (is_call(kind) || kind == FrameKind::barrier || spin_.polls > 1) return;
  const PathId path = may_fork_ ? paths_[top()].parent : top();
  Sample& sum = samples_[{path, rank_.frames[event.frame]}];
  sum.ns += static_cast<double>(event.bytes);
  if (event.tag != 0) sum.blocked_ns += static_cast<double>(event.bytes);
}

/// A thread that spins may lose its processor for a while, but one that works between its polls is
/// not waiting.
bool TrackBuilder::continues_spin(PathId path, std::int64_t ns) {
  constexpr std::int64_t tight_ns = 3'000;
  const bool are_tests = (paths_[path].roles & paths_[spin_.path].roles & role::poll) != 0;
  if (path != spin_.path && !are_tests) return false;
  const std::int64_t pause = ns - since_;
  if (pause > tight_ns && spin_.paused_ns + pause > 3 * (spin_.polling_ns + spin_.tight_ns))
    return false;
  (pause > tight_ns ? spin_.paused_ns : spin_.tight_ns) += pause;
  since_ = ns;
  return true;
}

/// No event tells that a probe has found its message, so that is left to the next receive.
void TrackBuilder::end_spin() {
  if (spin_.polls == 0) return;
  const Spin spin = std::exchange(spin_, {});
  if (spin.polls > 1 && (paths_[spin.path].roles & role::receive) != 0) {
    step(spin.begin, since_, spin.path);
    probe_ = static_cast<std::uint32_t>(graph_.steps.size() - 1);
    return;
  }
  work(spin.path, spin.polling_ns);
  work(paths_[spin.path].parent, spin.tight_ns + spin.paused_ns);
}

void TrackBuilder::work(PathId path, std::int64_t ns, std::uint32_t readings) {
  constexpr std::size_t few = 8;
  const Label label(path, Label::own);
  const std::size_t first_few = std::min(works_.size(), few);
  std::size_t at = 0;
  while (at < first_few && works_[at].label != label) ++at;
  if (at == few) at = work_of_path_.try_emplace(path, works_.size()).first->second;
  if (at == works_.size()) works_.push_back({0, label, 0});
  works_[at].ns += ns;
  works_[at].readings += std::min(readings, none - works_[at].readings);
}

void TrackBuilder::work_until(std::int64_t ns, PathId path, std::uint32_t readings) {
  work(path, ns - std::exchange(since_, ns), readings);
}

Step& TrackBuilder::step(std::int64_t entry, std::int64_t exit, PathId path, bool names_work) {
  const PathId parent = paths_[path].parent;
  if (works_.empty()) works_.push_back({0, {parent, Label::own}, 0});
  for (Work done : works_) {
    const PathId row = done.label.path();
    for (auto line = samples_.lower_bound({row, 0});
         line != samples_.end() && line->first.first == row && done.ns > 0; ++line) {
      graph_.samples.push_back({static_cast<std::uint32_t>(graph_.works.size()), line->first.second,
                                line->second.ns, line->second.blocked_ns});
    }
    if (names_work && row == parent && paths_[row].team == 0) done.label = {path, Label::before};
    graph_.works.push_back(done);
  }
  works_.clear();
  samples_.clear();
  if (!work_of_path_.empty()) work_of_path_.clear();
  since_ = exit;
  return graph_.steps.emplace_back(
      Step{entry, exit, path, track_, static_cast<std::uint32_t>(graph_.works.size())});
}

void TrackBuilder::attach_joins(std::size_t first) {
  for (std::size_t index = first; index < joins_.size(); ++index) attach(joins_[index]);
  joins_.resize(first);
}

void TrackBuilder::attach(const Event& event) {
  constexpr std::uint64_t small_bytes = 1024;
  const auto index = static_cast<std::uint32_t>(graph_.steps.size() - 1);
  Step& last = graph_.steps.back();
  const std::uint64_t request = event.request != 0 ? key_in_rank(event.request, Join::none) : 0;
  const auto message = [&](int from, int to, std::uint32_t probe) {
    const std::uint64_t envelope = mixed(mixed(mixed(event.communicator, from), to), event.tag);
    return MessageEnd{
        mixed(envelope, event.link), request, event.bytes, index, probe, event.peer, event.join};
  };
  if (event.join >= Join::stream) {
    return graph_.stream_marks.push_back(
        {event.link, event.communicator, index, event.join, event.kind == EventKind::release});
  }
  if (event.kind == EventKind::send || event.kind == EventKind::receive ||
      event.kind == EventKind::complete)
    last.flags |= Step::has_message;
  switch (event.kind) {
    case EventKind::send:
      if (event.link != 0) graph_.sends.push_back(message(track().rank, event.peer, none));
      return;
    case EventKind::receive:
      if (event.join == Join::any_source) last.flags |= Step::serves;
      if (probe_ != none) graph_.steps[probe_].flags |= Step::serves;
      return graph_.receives.push_back(
          message(event.peer, track().rank, std::exchange(probe_, none)));
    case EventKind::post:
    case EventKind::complete:
      return graph_.requests.push_back({request, index});
    case EventKind::collective:
      if (event.join == Join::barrier) {
        last.flags |= Step::ends_phase;
        return graph_.barriers.push_back(
            {mixed(key_in_rank(event.communicator, Join::barrier), event.link), 0, 0, index});
      }
      last.flags |= Step::is_collective;
      if (event.join != Join::none && request == 0 && event.bytes <= small_bytes)
        last.flags |= Step::is_small;
      if (event.link == 0 || event.join == Join::neighbours) return;
      return graph_.collectives.push_back(
          {event.communicator, event.link, request, index, event.peer, event.join});
    case EventKind::launch:
    case EventKind::release:
      return graph_.releases.push_back({key_in_rank(event.link, event.join), index, event.join});
    case EventKind::arrival:
    case EventKind::acquire:
      return graph_.acquires.push_back({key_in_rank(event.link, event.join), index, event.join});
    default:
      return;
  }
}

}  // namespace sonde::waits
