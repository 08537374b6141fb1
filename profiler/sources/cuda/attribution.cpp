#include "sources/cuda/attribution.hpp"

#include "support/function_names.hpp"

namespace sonde::cuda {
namespace {

Audience bit_of(Attribution::Listener listener) { return static_cast<Audience>(1U << listener); }

bool has_times(const Record& record) {
  return record.start_ns != 0 && record.end_ns >= record.start_ns;
}

}  // namespace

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
  const std::scoped_lock lock(mutex_);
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
                           std::vector<core::Pause> pauses) {
  constexpr std::size_t most_extras = 1U << 16U;  // the records of some launches never come
  if (!pauses.empty()) {
    const std::scoped_lock lock(extras_mutex_);
    if (extras_.size() >= most_extras) extras_.erase(extras_.begin());
    extras_[id].pauses = std::move(pauses);
  }
  launches_.add(id, {path, listening_.load(std::memory_order_relaxed), has_many_records});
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
  for (Listener listener = 0; listener < max_listeners; ++listener) {
    std::optional<Tally>& tally = tallies_[listener];
    if (!tally) continue;
    if (!launch) {
      tally->losses.unmatched += 1;
    } else if ((launch->audience & bit_of(listener)) != 0) {
      charge(*tally, launch->path, record, extra);
      is_traced = is_traced || tally->is_tracing;
    }
  }
  // A copy's other id is that of the runtime's call, which is the one that has a row.
  if (is_traced && has_times(record)) tracer_(record, other ? record.other_id : record.id);
}

void Attribution::charge(Tally& tally, core::PathId path, const Record& record,
                         const Extra& extra) const {
  model::GpuTotals& totals = tally.work[path][record.activity];
  if (extra.counts.counted > 0) {
    totals += extra.counts;
    return tally.gaps.give_up();
  }
  const bool is_timed = has_times(record);
  const std::uint64_t ns = is_timed ? record.end_ns - record.start_ns : 0;
  totals += {record.count, ns, record.bytes, is_timed ? 0 : record.count};
  if (!is_timed) tally.losses.invalid += 1;
  if (!is_timed) return;
  tally.gaps.add({record.start_ns, record.end_ns, record.device, record.activity.kind,
                  record.narrow_blocks, &totals, extra.pauses});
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
  const std::scoped_lock lock(mutex_);
  Tally& tally = *tallies_[listener];
  core::GpuFindings found;
  found.losses = tally.losses;
  if (moment == core::Moment::final) {  // before that, work that is still to come may fill a gap
    for (const auto& [path, ns] : tally.gaps.settle())
      found.tallies[path][model::Tally::gpu_idle_ns] = static_cast<double>(ns);
    found.knows_gaps = tally.gaps.is_reliable() && tally.losses.dropped == 0;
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
