#include "core/trace.hpp"

namespace sonde::core {
namespace {

/// Makes a well-nested track of one log's events.
class TrackPlayer {
 public:
  TrackPlayer(const Trace& trace, std::size_t track, model::TraceSink& sink,
              const std::function<std::int64_t(Ticks)>& to_ns)
      : trace_(trace), track_(track), sink_(sink), to_ns_(to_ns) {}

  void play() {
    const EventLog::Copy& log = trace_.logs[track_];
    if (trace_.header.tracks[track_].is_gpu) {
      // Work runs when it will, also after a stop.
      log.for_each([&](const Event& event) {
        if (event.ns >= trace_.spans.front().begin || !open_.empty()) take(event);
      });
    } else {
      log.for_each([&](const Event& event) {
        take_samples_before(event.ns);
        advance_to(event.ns);
        if (is_in_span_) take(event);
      });
      if (log.lost == 0) {
        take_samples_before(std::numeric_limits<Ticks>::max());
        advance_to(std::numeric_limits<Ticks>::max());
      }
    }
    close_to(0, last_);
    sink_.add(track_, batch_);
  }

 private:
  void take_samples_before(Ticks end) {
    for (; !samples_.empty() && samples_.front().at < end; samples_ = samples_.subspan(1)) {
      const TimedSample& sample = samples_.front();
      advance_to(sample.at);
      if (!is_in_span_) continue;
      add({sample.at, EventKind::sample, trace_.sample_frames[sample.stack], 0,
           sample.is_blocked ? 1 : 0, sample.ns});
    }
  }

  void advance_to(Ticks now) {
    for (; span_ < trace_.spans.size() && now >= trace_.spans[span_].begin; ++span_) {
      const Span& span = trace_.spans[span_];
      if (!is_in_span_ && track_ < span.open.size()) {
        for (const PathId path : span.open[track_]) take({span.begin, EventKind::begin, path});
      }
      is_in_span_ = now <= span.end;
      if (is_in_span_) return;
      close_to(0, span.end);
    }
  }

  /// What was open at a start is read while the thread runs on, so a begin may come twice, and an
  /// end without its begin.
  void take(const Event& event) {
    if (event.frame >= frames_.size()) return;
    if (event.kind == EventKind::begin) {
      if (!open_.empty() && open_.back() == event.frame) return;
      open_.push_back(event.frame);
      emit(event, event.frame);
    } else if (event.kind == EventKind::end) {
      const auto found = std::find(open_.rbegin(), open_.rend(), event.frame);
      if (found != open_.rend()) close_to(open_.rend() - found - 1, event.ns);
    } else if (!open_.empty()) {
      emit(event, open_.back());
    }
  }

  void close_to(std::size_t depth, Ticks at) {
    for (; open_.size() > depth; open_.pop_back())
      emit({at, EventKind::end, open_.back()}, open_.back());
  }

  void emit(Event event, PathId slice) {
    if (frames_[slice] == Trace::hidden) return;
    if (event.kind == EventKind::begin || event.kind == EventKind::end)
      event.frame = frames_[slice];
    add(event);
  }

  void add(Event event) {
    last_ = std::max(last_, event.ns);
    event.ns = std::max<std::int64_t>(to_ns_(last_), 0);
    batch_.push_back(event);
    if (batch_.size() < 16384) return;
    sink_.add(track_, batch_);
    batch_.clear();
  }

  const Trace& trace_;
  std::size_t track_;
  model::TraceSink& sink_;
  const std::function<std::int64_t(Ticks)>& to_ns_;
  const std::vector<model::FrameId>& frames_ =
      trace_.header.tracks[track_].is_gpu ? trace_.gpu_frames : trace_.path_frames;
  std::span<const TimedSample> samples_{
      ///< that have yet to be played
      std::ranges::equal_range(trace_.samples, track_, {},
                               [](const TimedSample& one) -> std::size_t { return one.track; })};
  std::size_t span_ = 0;
  bool is_in_span_ = false;
  std::vector<PathId> open_;
  Ticks last_ = 0;
  std::vector<Event> batch_;
};

}  // namespace

std::uint64_t Trace::play(model::TraceSink& sink,
                          const std::function<std::int64_t(Ticks)>& to_ns) const {
  sink.begin_rank(header);
  std::uint64_t lost = 0;
  for (std::size_t track = 0; track < logs.size() && !spans.empty(); ++track) {
    TrackPlayer(*this, track, sink, to_ns).play();
    lost += logs[track].lost;
  }
  return lost;
}

}  // namespace sonde::core
