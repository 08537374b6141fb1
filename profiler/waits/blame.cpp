#include "waits/blame.hpp"

#include <cmath>

namespace sonde::waits {
namespace {

/// A wait, on its way to the step that ended it. Those that meet in a hub add up.
struct Claim {
  struct Share {
    std::uint64_t key = 0;
    double ns = 0;  ///< times the claim's weight
  };

  std::uint32_t step = none;
  std::uint32_t next = none;  ///< among those that wait for their step's turn
  double waited = 0;
  double caused = 0;  ///< the later waiting that this wait led to
  std::int64_t since = 0;
  std::uint32_t from = none;  ///< the least key of the tracks that waited
  bool is_critical = false;
  std::array<Share, 4> profile{};  ///< what the waiter did most since then

  [[nodiscard]] double weight() const { return waited + caused; }

  void note(const Share& share) {
    auto* slot = std::ranges::find(profile, share.key, &Share::key);
    if (slot != profile.end()) return void(slot->ns += share.ns);
    slot = std::ranges::min_element(profile, {}, &Share::ns);
    if (share.ns > slot->ns) *slot = share;
  }

  void merge(const Claim& other) {
    if (other.weight() > weight()) since = other.since;
    from = std::min(from, other.from);
    waited += other.waited;
    caused += other.caused;
    is_critical |= other.is_critical;
    for (const Share& share : other.profile) note(share);
  }
};

class BackwardPass {
 public:
  BackwardPass(Mail& mail, const Graph& graph, const Paths& paths, std::int64_t path_begin)
      : mail_(mail), graph_(graph), paths_(paths), path_begin_(path_begin) {
    blames_.works.resize(graph.works.size());
    blames_.steps.resize(graph.track_steps());
    for (const Output& output : graph.outputs) due_[output.step] += output.is_cause ? 1 : 0;
  }

  Blames run(std::uint32_t critical_track) {
    for (std::uint32_t hub = graph_.track_steps(); hub < graph_.steps.size(); ++hub) {
      if (due_[hub] == 0) runnable_.push_back(hub);
    }
    for (const Track& track : graph_.tracks)
      cursors_.push_back({track.last, cursors_.size() == critical_track});
    for (std::uint32_t track = 0; track < graph_.tracks.size(); ++track) leave(track);
    mail_.converse<Claim>([&] { return advance(); }, [&](const Claim& claim) { take(claim); });
    return std::move(blames_);
  }

 private:
  struct Cursor {
    std::uint32_t step;  ///< all after its entry is done
    bool is_on_path;
  };

  [[nodiscard]] bool is_next(std::uint32_t step) const {
    const std::uint32_t track = graph_.steps[step].track;
    return track == none || cursors_[track].step == step;
  }

  void take(Claim claim) {
    const std::uint32_t step = claim.step;
    claim.next = first_claim_[step];
    if (free_ == none) {
      free_ = static_cast<std::uint32_t>(claims_.size());
      claims_.emplace_back();
    }
    first_claim_[step] = std::exchange(free_, claims_[free_].next);
    claims_[first_claim_[step]] = claim;
    if (--due_[step] == 0 && is_next(step)) runnable_.push_back(step);
  }

  void for_each_claim(std::uint32_t step, auto visit) {
    for (std::uint32_t at = first_claim_[step]; at != none;) {
      visit(claims_[at]);
      at = std::exchange(claims_[at].next, std::exchange(free_, at));
    }
  }

  bool advance() {
    while (!runnable_.empty()) {
      const std::uint32_t step = runnable_.back();
      runnable_.pop_back();
      ++done_;
      graph_.steps[step].track == none ? pass_on(step) : enter(step);
    }
    return done_ == graph_.steps.size();
  }

  void send(std::uint32_t step, Claim claim) {
    const Address to = graph_.inputs[graph_.steps[step].cause].source;
    claim.step = to.step;
    to.part == mail_.part() ? take(claim) : mail_.post(to.part, claim);
  }

  void pass_on(std::uint32_t hub) {
    // A profile has no room for everything, so the order counts, and must not be that of arrival.
    merged_.clear();
    for_each_claim(hub, [&](const Claim& claim) { merged_.push_back(&claim); });
    std::ranges::sort(merged_, {}, &Claim::from);
    Claim all;
    for (const Claim* claim : merged_) all.merge(*claim);
    send(hub, all);
  }

  /// All who waited for this step's entry have made their claims.
  void enter(std::uint32_t index) {
    const std::uint32_t track = graph_.steps[index].track;
    Cursor& cursor = cursors_[track];
    for_each_claim(index, [&](const Claim& claim) {
      cursor.is_on_path |= claim.is_critical;
      if (claim.weight() > 0) settle(index, claim);
    });
    if (cursor.is_on_path) {
      const std::int64_t entry = graph_.steps[index].entry;
      const double share = mark_path(track, entry - graph_.work_ns(index), entry);
      for (std::uint32_t at = graph_.work_begin(index); at < graph_.steps[index].work_end; ++at)
        blames_.works[at].on_path = share * static_cast<double>(graph_.works[at].ns);
    }
    leave(track);
  }

  /// Goes back over a step's exit. All that its wait has caused is known by now.
  void leave(std::uint32_t track) {
    Cursor& cursor = cursors_[track];
    if (cursor.step == graph_.tracks[track].first) return;
    const std::uint32_t index = --cursor.step;
    const Step& step = graph_.steps[index];
    if (due_[index] == 0) runnable_.push_back(index);
    if (cursor.is_on_path) {
      blames_.steps[index].on_path =
          mark_path(track, step.ready, step.exit) * static_cast<double>(step.own_ns());
    }
    if (step.cause == none) return;
    // An idle stream is no loss in itself: a program may have any number of them.
    Claim claim{.waited = graph_.tracks[track].is_gpu() ? 0 : static_cast<double>(step.waiting()),
                .caused = caused_[index],
                .since = step.since,
                .from = graph_.tracks[track].key(),
                .is_critical = std::exchange(cursor.is_on_path, false)};
    if (claim.weight() > 0) {
      profile(index, step.since);
      for (const Label label : touched_)
        claim.note({paths_.key(label), claim.weight() * times_[label.number()].ns});
    }
    send(index, claim);
  }

  /// Returns the share of that time which lies in this window's part of the path.
  double mark_path(std::uint32_t track, std::int64_t begin, std::int64_t end) {
    const std::int64_t from = std::max(begin, path_begin_);
    if (from >= end) return 0;
    const Track& on = graph_.tracks[track];
    std::vector<model::Stretch>& all = blames_.stretches;
    if (all.empty() || all.back().rank != on.rank || all.back().track != on.number ||
        all.back().begin_ns != end)
      all.push_back({on.rank, on.number, end, end});
    all.back().begin_ns = from;
    return static_cast<double>(end - from) / static_cast<double>(end - begin);
  }

  /// Visits what a track did between a time and a step's entry, from last to first.
  void look_back(std::uint32_t from, std::int64_t since, auto busy, auto waited) {
    constexpr std::uint32_t most_steps = 1024;
    const std::uint32_t first =
        std::max(graph_.tracks[graph_.steps[from].track].first, from - std::min(from, most_steps));
    const auto after = [&](std::int64_t begin, std::int64_t end) {
      return static_cast<double>(std::max(end, since) - std::max(begin, since));
    };
    for (std::uint32_t index = from;; --index) {
      const Step& step = graph_.steps[index];
      if (index != from) {
        busy(step.label(), after(step.ready, step.exit), blames_.steps[index]);
        waited(index, after(step.entry, step.ready));
      }
      if (step.entry <= since) return;
      const std::int64_t ns = graph_.work_ns(index);
      const double share =
          ns > 0 ? after(step.entry - ns, step.entry) / static_cast<double>(ns) : 0;
      for (std::uint32_t at = graph_.work_begin(index); at < step.work_end; ++at) {
        const Work& work = graph_.works[at];
        busy(work.label, share * static_cast<double>(work.ns), blames_.works[at]);
      }
      if (index == first || step.entry - ns <= since) return;
    }
  }

  /// Fills `times_` and `touched_`, and returns the waiting.
  double profile(std::uint32_t from, std::int64_t since) {
    for (const Label label : touched_) times_[label.number()] = {};
    touched_.clear();
    double waiting = 0;
    const auto add = [&](Label label, double ns, const Blame& /*blame*/) {
      if (ns <= 0) return;
      if (times_[label.number()].ns == 0) touched_.push_back(label);
      times_[label.number()].ns += ns;
    };
    look_back(from, since, add, [&](std::uint32_t /*step*/, double ns) { waiting += ns; });
    return waiting;
  }

  /// Shares a claim among what took longer here than on the waiter, and this track's own waits.
  void settle(std::uint32_t index, const Claim& claim) {
    double total = profile(index, claim.since);
    for (const Label label : touched_) {
      Time& time = times_[label.number()];
      const auto* theirs = std::ranges::find(claim.profile, paths_.key(label), &Claim::Share::key);
      const double usual = theirs != claim.profile.end() ? theirs->ns / claim.weight() : 0;
      time.excess = std::max(std::round(time.ns - usual), 0.0);
      total += time.excess;
    }
    if (total <= 0) {
      Blame& last = blames_.works[graph_.steps[index].work_end - 1];
      last.cost += claim.weight();
      last.passed_on += claim.caused;
      return;
    }
    const auto charge = [&](Label label, double ns, Blame& blame) {
      if (ns <= 0) return;
      const Time& time = times_[label.number()];
      const double share = ns / time.ns * time.excess / total;
      blame.cost += share * claim.weight();
      blame.passed_on += share * claim.caused;
    };
    look_back(index, claim.since, charge,
              [&](std::uint32_t step, double ns) { caused_[step] += ns / total * claim.weight(); });
  }

  struct Time {
    double ns = 0;
    double excess = 0;
  };

  Mail& mail_;
  const Graph& graph_;
  const Paths& paths_;
  std::int64_t path_begin_;
  Blames blames_;
  std::vector<Cursor> cursors_;  ///< by track
  // By step:
  std::vector<std::uint32_t> due_ = std::vector<std::uint32_t>(graph_.steps.size());
  std::vector<std::uint32_t> first_claim_ = std::vector<std::uint32_t>(graph_.steps.size(), none);
  std::vector<double> caused_ = std::vector<double>(graph_.steps.size());

  std::vector<Claim> claims_;
  std::vector<const Claim*> merged_;
  std::uint32_t free_ = none;
  std::vector<std::uint32_t> runnable_;
  std::size_t done_ = 0;
  std::vector<Time> times_ = std::vector<Time>(paths_.labels());
  std::vector<Label> touched_;
};

}  // namespace

Blames blame(Mail& mail, const Graph& graph, const Paths& paths, std::int64_t& path_end) {
  struct Last {
    std::int64_t ns;
    std::uint32_t part;
    std::uint32_t track;
  };
  const auto keep_later = [](Last& last, const Last& other) {
    if (other.ns > last.ns) last = other;
  };
  Last last{path_end, none, none};
  for (std::uint32_t index = 0; index < graph.tracks.size(); ++index) {
    const Track& track = graph.tracks[index];
    if (graph.leads(track) && track.first < track.last)
      keep_later(last, {graph.steps[track.last - 1].exit, mail.part(), index});
  }
  last = mail.agree(last, keep_later);
  return BackwardPass(mail, graph, paths, std::exchange(path_end, last.ns))
      .run(last.part == mail.part() ? last.track : none);
}

}  // namespace sonde::waits
