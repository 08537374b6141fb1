#include "sources/cuda/attribution.hpp"

#include "support/function_names.hpp"

namespace sonde::cuda {
namespace {

constexpr const char* child_kernels =
    "Runs of kernels that can launch child kernels, whose GPU time is not measured";
constexpr const char* device_graphs =
    "Runs of kernels that can launch graphs from the device, whose GPU time is not measured";
constexpr const char* older_loops =
    "Runs of graph nodes that, if they are in a loop, count only their last iteration, since the "
    "graph was instantiated before Sonde began";

Audience bit_of(Attribution::Listener listener) { return static_cast<Audience>(1U << listener); }

void omit(model::Omissions& omissions, const char* what, double amount = 1) {
  omissions[{model::need::cuda, what}] += amount;
}

}  // namespace

Attribution::Attribution(ParentOf parent_of, Tracer tracer)
    : parent_of_(parent_of),
      tracer_(tracer),
      replays_(parent_of, [this](const Record& record, const Replays::Place& place) {
        charge_placed(record, place);
      }) {}

std::optional<Attribution::Listener> Attribution::join() {
  const std::scoped_lock lock(mutex_);
  for (Listener listener = 0; listener < max_listeners; ++listener) {
    if (!tallies_[listener]) {
      tallies_[listener] = Tally{};
      return listener;
    }
  }
  return std::nullopt;
}

void Attribution::leave(Listener listener) {
  listen(listener, false);
  launches_.remove(bit_of(listener));
  const std::scoped_lock lock(mutex_);
  replays_.remove(bit_of(listener));
  tallies_[listener].reset();
}

bool Attribution::has_listeners() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(tallies_, [](const auto& tally) { return tally.has_value(); });
}

void Attribution::listen(Listener listener, bool on) {
  if (on) {
    listening_ |= bit_of(listener);
  } else {
    listening_ &= static_cast<Audience>(~bit_of(listener));
  }
}

void Attribution::track_busy_time(Listener listener) {
  const std::scoped_lock lock(mutex_);
  Tally& tally = *tallies_[listener];
  if (!tally.busy && tally.work.empty()) tally.busy.emplace();
}

void Attribution::trace(Listener listener) {
  const std::scoped_lock lock(mutex_);
  tallies_[listener]->is_tracing = true;
}

void Attribution::launched(CorrelationId id, core::PathId path, bool has_many_records,
                           std::vector<core::LongHostVisit> long_visits) {
  constexpr std::size_t most_extras = 1U << 16U;  // the records of some launches never come
  if (!long_visits.empty()) {
    const std::scoped_lock lock(extras_mutex_);
    if (extras_.size() >= most_extras) extras_.erase(extras_.begin());
    extras_[id].long_visits = std::move(long_visits);
  }
  launches_.add(id, {path, listening_.load(std::memory_order_relaxed), has_many_records});
}

void Attribution::replayed(const Replay& replay, core::PathId path) {
  const std::scoped_lock lock(mutex_);
  if (replay.graph != 0) replays_.launched(replay, {path, listening_});
  has_replays_ = true;
}

void Attribution::replayed_older(CorrelationId id, std::uint32_t stream) {
  launches_.mark_older_graph(id);
  const std::scoped_lock lock(mutex_);
  streams_of_older_graphs_.insert(stream);
}

void Attribution::waited(const Wait& wait) {
  const std::scoped_lock lock(mutex_);
  replays_.waited(wait);
}

void Attribution::loaded(const Cubin& cubin) {
  const std::scoped_lock lock(mutex_);
  parents_.insert(cubin.parents.begin(), cubin.parents.end());
  graph_launchers_.insert(cubin.graph_launchers.begin(), cubin.graph_launchers.end());
}

void Attribution::counted(CorrelationId id, const model::GpuTotals& counts) {
  const std::scoped_lock lock(extras_mutex_);
  extras_[id].counts = counts;
}

void Attribution::add_energy(core::PathId path, double joules) {
  const std::scoped_lock lock(mutex_);
  for (Listener listener = 0; listener < max_listeners; ++listener) {
    if (tallies_[listener] && (listening_ & bit_of(listener)) != 0)
      tallies_[listener]->joules[path] += joules;
  }
}

Attribution::Extra Attribution::take_extra(const Record& record) {
  const std::scoped_lock lock(extras_mutex_);
  for (const CorrelationId id : {record.id, record.other_id}) {
    if (auto found = extras_.extract(id)) return std::move(found.mapped());
  }
  return {};
}

void Attribution::completed(const Record& record) {
  const Extra extra = take_extra(record);
  const std::optional<Launch> first = launches_.match(record.id);
  const std::optional<Launch> other = launches_.match(record.other_id);
  const std::optional<Launch>& launch = first ? first : other;
  bool is_traced = false;
  const std::scoped_lock lock(mutex_);
  if (record.id == 0 && !launch && replays_.take(record)) return;
  if (record.id != 0) replays_.saw(record);
  for (Listener listener = 0; listener < max_listeners; ++listener) {
    std::optional<Tally>& tally = tallies_[listener];
    if (!tally) continue;
    if (!launch) {
      tally->losses.unmatched += 1;
    } else if ((launch->audience & bit_of(listener)) != 0) {
      charge(*tally, launch->path, record, extra);
      // Conditional nodes run on streams of the driver's, but so do parallel branches.
      if (launch->is_older_graph && !streams_of_older_graphs_.contains(record.stream))
        note_hidden_work(*tally, older_loops);
      is_traced = is_traced || tally->is_tracing;
    }
  }
  // A copy's other id is that of the runtime's call, which is the one that has a row.
  if (is_traced && record.has_times()) tracer_(record, other ? record.other_id : record.id);
}

void Attribution::charge_placed(const Record& record, const Replays::Place& place) {
  bool is_traced = false;
  for (Listener listener = 0; listener < max_listeners; ++listener) {
    std::optional<Tally>& tally = tallies_[listener];
    if (!tally) continue;
    const bool has_heard = (place.audience & bit_of(listener)) != 0;
    if (has_heard) charge(*tally, place.path, record, {});
    is_traced = is_traced || (has_heard && tally->is_tracing);
    if ((place.doubters & bit_of(listener)) == 0) continue;
    omit(tally->omissions,
         has_heard ? "Microseconds of GPU time in conditional nodes that may be of launches in "
                     "several regions, and count in the row above those"
                   : "Microseconds of GPU time in conditional nodes that may be of a launch that "
                     "was not measured, and are left out",
         record.has_times() ? static_cast<double>(record.end_ns - record.start_ns) / 1e3 : 0);
  }
  if (is_traced && record.has_times()) tracer_(record, 0);
}

void Attribution::note_hidden_work(Tally& tally, const char* what) {
  omit(tally.omissions, what);
  tally.gaps.give_up();
}

void Attribution::charge(Tally& tally, core::PathId path, const Record& record,
                         const Extra& extra) const {
  if (parents_.contains(record.activity.kernel)) note_hidden_work(tally, child_kernels);
  if (graph_launchers_.contains(record.activity.kernel)) note_hidden_work(tally, device_graphs);
  model::GpuTotals& totals = tally.work[path][record.activity];
  if (extra.counts.counted > 0) {
    totals += extra.counts;
    return tally.gaps.give_up();
  }
  const bool is_timed = record.has_times();
  const std::uint64_t ns = is_timed ? record.end_ns - record.start_ns : 0;
  totals += {record.count, ns, record.bytes, is_timed ? 0 : record.count};
  if (!is_timed) tally.losses.invalid += 1;
  if (!is_timed) return;
  tally.gaps.add({record.start_ns, record.end_ns, record.device, record.activity.kind,
                  record.narrow_blocks, &totals, extra.long_visits});
  if (!tally.busy) return;
  for (;; path = parent_of_(path)) {
    (*tally.busy)[path].add(record.start_ns, record.end_ns);
    if (path == core::root_path) break;
  }
}

void Attribution::dropped(std::uint64_t records) {
  const std::scoped_lock lock(mutex_);
  for (std::optional<Tally>& tally : tallies_) {
    if (tally) tally->losses.dropped += records;
  }
}

core::GpuFindings Attribution::findings(Listener listener, core::Moment moment) {
  const bool is_final = moment == core::Moment::final;
  const std::uint64_t overdue = is_final ? launches_.overdue(bit_of(listener)) : 0;
  const std::scoped_lock lock(mutex_);
  replays_.settle(is_final);
  Tally& tally = *tallies_[listener];
  core::GpuFindings found;
  found.losses = tally.losses;
  found.omissions = tally.omissions;
  if (overdue > 0) {
    omit(found.omissions, "Launches that got no record from CUPTI, and have no GPU time",
         static_cast<double>(overdue));
    if (tally.work.empty()) found.problem = "CUPTI gave no record of any launch";
  }
  if (is_final) {  // before that, work that is still to come may fill a gap
    for (const auto& [path, ns] : tally.gaps.settle())
      found.tallies[path][model::Tally::gpu_idle_ns] = static_cast<double>(ns);
    found.knows_gaps = tally.gaps.is_reliable() && tally.losses.dropped == 0 && overdue == 0;
  }
  for (const auto& [path, joules] : tally.joules)
    found.tallies[path][model::Tally::gpu_joules] = joules;
  for (const auto& [path, work] : tally.work) {
    for (const auto& [mangled, totals] : work) {
      model::GpuActivity activity = mangled;
      activity.kernel = support::demangled(activity.kernel);
      found.work[path][activity] += totals;
    }
  }
  if (tally.busy) {
    for (auto& [path, intervals] : *tally.busy) {
      if (const auto length = intervals.length()) found.busy_ns[path] = *length;
    }
  }
  return found;
}

}  // namespace sonde::cuda
