#include "waits/analyse.hpp"

#include "waits/gpu_fixes.hpp"

#include "analysis/advice/advice.hpp"
#include "waits/changes.hpp"
#include "waits/linker.hpp"
#include "waits/windows.hpp"

namespace sonde::waits {
namespace {

/// It goes through the windows to measure, and again to replay what the measures suggest.
class Analysis {
 public:
  Analysis(Mail& mail, model::Events& events, std::size_t window_events)
      : mail_(mail), events_(events), window_events_(window_events) {
    using Parts = std::vector<std::uint32_t>;
    for (const model::Events::Rank& rank : events.ranks) {
      parts_.resize(std::max<std::size_t>(parts_.size(), rank.header.rank + 1), none);
      parts_[rank.header.rank] = mail.part();
    }
    parts_ = mail.agree(std::move(parts_), [](Parts& all, const Parts& other) {
      all.resize(std::max(all.size(), other.size()), none);
      std::transform(other.begin(), other.end(), all.begin(), all.begin(), std::ranges::min);
    });
  }

  /// The replay with an ideal network needs no measure, so it shares this pass over the windows.
  model::Waits measure(const Request& request) {
    const bool needs_ideal = !request.predicts && parts_.size() > 1;
    Tally tally(paths_, request.keeps_stretches);
    Replay ideal;
    for_each_window([&](const Graph& graph) {
      tally.add(mail_, graph);
      if (!needs_ideal) return;
      Durations durations(graph, 0);
      make_network_ideal(graph, paths_, durations);
      ideal.run(mail_, graph, {&durations, 1});
    });
    model::Waits waits = total_of(tally);
    if (needs_ideal && waits.job.ranks > 1)
      waits.ideal_network_ns =
          ideal.end_ns(mail_, windows_->graph)[0] - static_cast<double>(waits.begin_ns);
    habits_ = std::move(tally.habits);
    return waits;
  }

  void predict(model::Waits& waits, const Request& request) {
    constexpr std::size_t at_once = lanes - 1;
    const double least_ns = std::max(request.least_share * waits.run_ns(), analysis::least_gain_ns);
    waits.fixes = choose_fixes(waits, least_ns, at_once);
    for (const model::Remedy& remedy : request.remedies) {
      if (waits.fixes.size() < 3 * at_once)
        waits.fixes.push_back({.kind = model::Fix::Kind::remedy, .remedy = remedy});
    }
    for (std::span left(waits.fixes); !left.empty();) {
      const std::span some = left.first(std::min(left.size(), at_once));
      find_gains(waits, some, request.clock_ns);
      left = left.subspan(some.size());
    }
  }

  model::Waits replay(const model::Waits& measured, std::span<const Change> changes) {
    for (const Change& change : changes) check(change, paths_);
    RankBalance ranks(measured, habits_);
    Replay replay;
    Tally tally(paths_, false);
    for_each_window([&](Graph& graph) {
      ranks.find_phases(mail_, graph, paths_);
      Durations durations(graph, 0);
      for (const Change& change : changes)
        apply(change, {mail_, graph, paths_, habits_, ranks}, durations);
      replay.retime(mail_, graph, durations);
      link(mail_, graph, parts_);
      tally.add(mail_, graph);
    });
    model::Waits waits = total_of(tally);
    waits.trace_end_ns = waits.end_ns;
    return waits;
  }

 private:
  /// Against a replay of the run without what measuring it took.
  void find_gains(const model::Waits& waits, std::span<model::Fix> fixes, double clock_ns) {
    const bool balances = std::ranges::any_of(
        fixes, [](const model::Fix& fix) { return fix.kind <= model::Fix::Kind::balance_ranks; });
    RankBalance ranks(waits, habits_);
    Replay replay;
    std::array<Reach, lanes> reaches{};
    for_each_window([&](Graph& graph) {
      if (balances) ranks.find_phases(mail_, graph, paths_);
      const Window window{mail_, graph, paths_, habits_, ranks};
      Durations unmeasured(graph, clock_ns);
      remove_gpu_overhead(window, unmeasured);
      std::vector variants(fixes.size() + 1, unmeasured);
      for (std::size_t at = 0; at < fixes.size(); ++at) {
        apply(fixes[at], window, variants[at + 1]);
        if (fixes[at].kind == model::Fix::Kind::remedy)
          reaches[at].merge(apply(fixes[at].remedy, window, variants[at + 1]));
      }
      replay.run(mail_, graph, variants);
    });
    const Times end_ns = replay.end_ns(mail_, windows_->graph);
    reaches = mail_.agree(reaches, [](auto& all, const auto& other) {
      for (std::size_t at = 0; at < lanes; ++at) all[at].merge(other[at]);
    });
    for (std::size_t at = 0; at < fixes.size(); ++at) {
      fixes[at].gain_ns = end_ns[0] - end_ns[at + 1];
      fixes[at].is_blind = !reaches[at].has_lead || reaches[at].has_other_thread;
    }
  }

  void for_each_window(auto visit) {
    if (window_count_ == 1) return visit(windows_->graph);
    windows_.emplace(mail_, events_, paths_, window_events_);
    for (window_count_ = 0; windows_->next(); ++window_count_) {
      link(mail_, windows_->graph, parts_);
      visit(windows_->graph);
    }
  }

  model::Waits total_of(Tally& tally) {
    model::Waits waits = tally.total(mail_, windows_->graph, events_);
    waits.trace_end_ns = windows_->is_whole() ? waits.end_ns : windows_->trace_end_ns;
    return waits;
  }

  Mail& mail_;
  model::Events& events_;
  std::size_t window_events_;
  std::vector<std::uint32_t> parts_;  ///< by rank
  Paths paths_;
  std::optional<Windows> windows_;
  std::size_t window_count_ = 0;
  std::vector<Habits> habits_;
};

}  // namespace

model::Waits analyse(model::Ranks& ranks, model::Events& events,
                     const std::optional<Request>& request) {
  Mail mail(ranks);
  try {
    const Request agreed = mail.agree(request,
                                      [](auto& first, const auto& other) {
                                        if (!first || (other && !other->remedies.empty()))
                                          first = other;
                                      })
                               .value_or(Request{});
    Analysis analysis(mail, events, agreed.window_events);
    model::Waits waits = analysis.measure(agreed);
    if (agreed.predicts) analysis.predict(waits, agreed);
    mail.check_in();
    return waits;
  } catch (const std::exception& error) {
    throw std::runtime_error(mail.give_up(support::reason_of(error)));
  }
}

Prediction what_if(model::Events& events, std::span<const Change> changes,
                   std::size_t window_events) {
  model::Alone alone;
  Mail mail(alone);
  Analysis analysis(mail, events, window_events);
  Prediction prediction{analysis.measure({}), {}};
  prediction.replayed = analysis.replay(prediction.measured, changes);
  return prediction;
}

}  // namespace sonde::waits
