#include "waits/replay.hpp"

#include <cmath>

namespace sonde::waits {
namespace {

struct Arrival {
  std::uint32_t step;
  WaitState state;
  Times ns;
};

/// The entry and the exit of a step in the first lane.
using Span = std::pair<double, double>;

class ForwardPass {
 public:
  ForwardPass(Mail& mail, const Graph& graph, std::span<const Durations> variants,
              std::vector<std::optional<Times>>& clocks, std::span<Span> spans)
      : mail_(mail), graph_(graph), variants_(variants), clocks_(clocks), spans_(spans) {
    clocks.resize(graph.tracks.size());
    for (const Step& step : graph.steps) due_.push_back(step.inputs);
    cursors_.assign(graph.tracks.size(), none);
  }

  void run() {
    for (std::uint32_t index = 0; index < graph_.tracks.size(); ++index) {
      const Track& track = graph_.tracks[index];
      if (track.first == track.last) continue;
      if (!clocks_[index])
        clocks_[index].emplace().fill(static_cast<double>(graph_.begin_ns(track)));
      enter(track.first);
    }
    mail_.converse<Arrival>([&] { return advance(); }, [&](const Arrival& one) { take(one); });
  }

 private:
  bool advance() {
    while (!runnable_.empty()) {
      const std::uint32_t step = runnable_.back();
      runnable_.pop_back();
      ++done_;
      leave(step);
    }
    return done_ == graph_.steps.size();
  }

  [[nodiscard]] double lag(std::size_t lane, const Arrival& arrival) const {
    const std::vector<double>& lags = variants_[lane].lags;
    return arrival.state == WaitState::launch && !lags.empty() ? lags[arrival.step] : 0;
  }

  void take(const Arrival& arrival) {
    const std::uint32_t track = graph_.steps[arrival.step].track;
    std::uint32_t& slot = slots_[arrival.step];
    if (slot == none) {
      if (free_slots_.empty()) {
        free_slots_.push_back(static_cast<std::uint32_t>(ready_.size()));
        ready_.emplace_back();
      }
      ready_[slot = free_slots_.back()] = {};
      free_slots_.pop_back();
    }
    for (std::size_t lane = 0; lane < variants_.size(); ++lane) {
      if (track == none ||
          (variants_[lane].ignored[arrival.step] & Durations::bit(arrival.state)) == 0)
        ready_[slot][lane] = std::max(ready_[slot][lane], arrival.ns[lane] + lag(lane, arrival));
    }
    if (--due_[arrival.step] == 0 && (track == none || cursors_[track] == arrival.step))
      runnable_.push_back(arrival.step);
  }

  void tell_targets(std::uint32_t step, const Times& entry) {
    for (const Output& output : graph_.outputs_of(step)) {
      const Arrival arrival{output.target.step, output.state, entry};
      output.target.part == mail_.part() ? take(arrival) : mail_.post(output.target.part, arrival);
    }
  }

  void enter(std::uint32_t index) {
    const Step& step = graph_.steps[index];
    Times& clock = *clocks_[step.track];
    for (std::size_t lane = 0; lane < variants_.size(); ++lane) {
      for (std::uint32_t at = graph_.work_begin(index); at < step.work_end; ++at)
        clock[lane] += variants_[lane].works[at];
    }
    if (!spans_.empty()) spans_[index].first = clock[0];
    cursors_[step.track] = index;
    if (due_[index] == 0) runnable_.push_back(index);
    tell_targets(index, clock);
  }

  void leave(std::uint32_t index) {
    Times ready{};
    if (slots_[index] != none) {
      ready = ready_[slots_[index]];
      free_slots_.push_back(slots_[index]);
    }
    const std::uint32_t track = graph_.steps[index].track;
    if (track == none) return tell_targets(index, ready);
    Times& clock = *clocks_[track];
    for (std::size_t lane = 0; lane < variants_.size(); ++lane)
      clock[lane] = std::max(clock[lane], ready[lane]) + variants_[lane].steps[index];
    if (!spans_.empty()) spans_[index].second = clock[0];
    if (index + 1 < graph_.tracks[track].last) enter(index + 1);
  }

  Mail& mail_;
  const Graph& graph_;
  std::span<const Durations> variants_;
  std::vector<std::optional<Times>>& clocks_;
  std::span<Span> spans_;
  std::vector<std::uint32_t> cursors_;  ///< by track: the step that it is in
  std::vector<std::uint32_t> due_;      ///< by step: the arrivals that it lacks
  /// By step: where in `ready_` it has the latest of its arrivals so far.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(graph_.steps.size(), none);
  std::vector<Times> ready_;
  std::vector<std::uint32_t> free_slots_;
  std::vector<std::uint32_t> runnable_;
  std::size_t done_ = 0;
};

}  // namespace

Durations::Durations(const Graph& graph, double clock_ns) : ignored(graph.track_steps()) {
  works.reserve(graph.works.size());
  steps.reserve(graph.track_steps());
  for (const Work& work : graph.works)
    works.push_back(std::max(static_cast<double>(work.ns) - clock_ns * work.readings, 0.0));
  for (const Step& step : std::span(graph.steps).first(graph.track_steps()))
    steps.push_back(static_cast<double>(step.own_ns()));
  // The way from a launch to the GPU takes longer than the gap between two kernels in a queue.
  constexpr std::int64_t gap_ns = 1'500;
  constexpr std::int64_t longest_way_ns = 30'000;
  if (!graph.launches.empty()) lags.resize(steps.size());
  for (const Launch& launch : graph.launches) {
    const Step& start = graph.steps[launch.start];
    const std::int64_t way_ns = start.exit - graph.steps[launch.call].entry;
    if (start.own_ns() <= gap_ns || way_ns <= gap_ns ||
        (start.state != WaitState::launch && way_ns > longest_way_ns))
      continue;
    steps[launch.start] = gap_ns;
    lags[launch.start] = static_cast<double>(way_ns - gap_ns);
  }
}

void Replay::run(Mail& mail, const Graph& graph, std::span<const Durations> variants) {
  ForwardPass(mail, graph, variants, clocks_, {}).run();
}

void Replay::retime(Mail& mail, Graph& graph, const Durations& variant) {
  // Whole nanoseconds, and one at least for a step with edges, which must go forward in time.
  Durations whole = variant;
  for (double& ns : whole.works) ns = std::round(ns);
  for (std::size_t index = 0; index < whole.steps.size(); ++index)
    whole.steps[index] =
        std::max(std::round(whole.steps[index]), graph.steps[index].inputs > 0 ? 1.0 : 0.0);
  std::vector<Span> spans(graph.track_steps());
  ForwardPass(mail, graph, {&whole, 1}, clocks_, spans).run();
  for (std::size_t index = 0; index < whole.works.size(); ++index)
    graph.works[index].ns = std::llround(whole.works[index]);
  for (std::size_t index = 0; index < spans.size(); ++index) {
    Step& step = graph.steps[index];
    step.entry = std::llround(spans[index].first);
    step.exit = std::llround(spans[index].second);
    if (whole.ignored[index] == Durations::all_states) step.flags |= Step::is_removed;
  }
}

Times Replay::end_ns(Mail& mail, const Graph& graph) const {
  const auto keep_later = [](Times& times, const Times& other) {
    std::ranges::transform(times, other, times.begin(), std::ranges::max);
  };
  Times end{};
  for (std::size_t track = 0; track < clocks_.size(); ++track) {
    if (clocks_[track] && graph.leads(graph.tracks[track])) keep_later(end, *clocks_[track]);
  }
  return mail.agree(end, keep_later);
}

}  // namespace sonde::waits
