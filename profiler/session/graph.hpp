// This process's part in the analysis of a job's waits.
#pragma once

#include <ranges>

#include "core/process.hpp"
#include "session/delivery.hpp"
#include "waits/analyse.hpp"

namespace sonde::session {

/// The events of this rank, from its logs.
class LoggedEvents final : public model::Events {
 public:
  /// Until this is called there is no rank.
  void open(const core::Trace& trace, const core::ToNanoseconds& to_ns) {
    if (trace.spans.empty()) return;
    Rank rank{trace.header, to_ns(trace.spans.back().end)};
    for (const core::EventLog::Copy& log : trace.logs) {
      if (log.lost > 0) rank.whole_until_ns = std::min(rank.whole_until_ns, to_ns(log.last));
    }
    ranks.push_back(std::move(rank));
    trace_ = &trace;
    to_ns_ = &to_ns;
  }

  void next(std::size_t /*rank*/, std::size_t track, std::vector<model::Event>& events) override {
    readers_[track](events);
  }

  void rewind() override {
    readers_.clear();
    for (std::size_t track = 0; trace_ != nullptr && track < trace_->logs.size(); ++track)
      readers_.push_back(trace_->reader(track, *to_ns_));
  }

 private:
  const core::Trace* trace_ = nullptr;
  const core::ToNanoseconds* to_ns_ = nullptr;
  std::vector<core::Trace::Reader> readers_;
};

/// Whether this rank's report is better off without the graph. One thread by itself has nobody to
/// wait for, so it needs the graph only to try remedies.
inline bool declines_graph(const Delivery& own, int ranks, bool has_remedies) {
  if (own.report.keeps_all_events()) return false;
  const model::Frames& frames = own.trace.header.frames;
  const bool has_team = std::ranges::any_of(
      std::views::iota(model::FrameId{0}, model::FrameId(frames.size())),
      [&](model::FrameId frame) { return frames.kind(frame) == model::FrameKind::parallel; });
  return (own.report.needs() & model::feature::graph) == 0 ||
         (ranks == 1 && !has_team && !has_remedies);
}

/// Every rank calls this; `own` is null on one that has no events. Throws as waits::analyse() does.
inline model::Waits analyse_waits(model::Ranks& ranks, const Delivery* own,
                                  const core::ToNanoseconds& to_ns,
                                  std::vector<model::Remedy> remedies) {
  LoggedEvents events;
  std::optional<waits::Request> request;
  if (own != nullptr) {
    const config::Report& report = own->report;
    request = {.predicts = report.recipe->has(config::advises),
               .least_share = report.settings.options.advice.least_share,
               .clock_ns = core::Clock::cost_ns(),
               .keeps_stretches = report.recipe->has(config::web_page) && report.keeps_all_events(),
               .remedies = std::move(remedies)};
    // The other ranks count on this one, with its events or without.
    core::guarded([&] { events.open(own->trace, to_ns); });
  }
  return waits::analyse(ranks, events, request);
}

}  // namespace sonde::session
