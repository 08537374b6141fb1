#include "core/trace.hpp"

namespace sonde::core {
namespace {

/// Makes a well-nested track of one log's events.
class TrackPlayer {
 public:
  TrackPlayer(const Trace& trace, std::size_t track, const ToNanoseconds& to_ns)
      : trace_(trace), track_(track), to_ns_(to_ns) {}

  void operator()(std::vector<Event>& events) {
    const EventLog::Copy& log = trace_.logs[track_];
    const bool is_gpu = trace_.header.tracks[track_].is_gpu;
    events.clear();
    batch_ = &events;
    while (events.empty() && part_ < log.parts()) {
      log.for_each_of(part_++, at_, [&](const Event& event) {
        if (!is_gpu) play_until(event.ns);
        // A GPU's work runs when it will, also after a stop.
        if (is_gpu ? event.ns >= trace_.spans.front().begin || !open_.empty() : is_in_span_)
          take(event);
      });
      if (part_ < log.parts()) continue;
      if (!is_gpu && log.lost == 0) play_until(std::numeric_limits<Ticks>::max());
      close_to(0, last_);
    }
  }

 private:
  /// What comes before a time on a thread's track, and is not in its log.
  void play_until(Ticks end) {
    for (; !samples_.empty() && samples_.front().at < end; samples_ = samples_.subspan(1)) {
      const TimedSample& sample = samples_.front();
      advance_to(sample.at);
      if (!is_in_span_) continue;
      add({sample.at, EventKind::sample, trace_.sample_frames[sample.stack], 0,
           sample.is_blocked ? 1 : 0, sample.ns});
    }
    advance_to(end);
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
    batch_->push_back(event);
  }

  const Trace& trace_;
  std::size_t track_;
  const ToNanoseconds& to_ns_;
  const std::vector<model::FrameId>& frames_ =
      trace_.header.tracks[track_].is_gpu ? trace_.gpu_frames : trace_.path_frames;
  /// Those that have yet to be played.
  std::span<const TimedSample> samples_{std::ranges::equal_range(
      trace_.samples, track_, {}, [](const TimedSample& one) -> std::size_t { return one.track; })};
  std::size_t part_ = 0;  ///< of the log
  Ticks at_ = 0;
  std::size_t span_ = 0;
  bool is_in_span_ = false;
  std::vector<PathId> open_;
  Ticks last_ = 0;
  std::vector<Event>* batch_ = nullptr;
};

}  // namespace

Trace::Reader Trace::reader(std::size_t track, const ToNanoseconds& to_ns) const {
  return TrackPlayer(*this, track, to_ns);
}

std::uint64_t Trace::play(model::TraceSink& sink, const ToNanoseconds& to_ns) const {
  model::TraceHeader timed = header;
  for (const model::CounterTrack& counter : counters) {
    model::CounterTrack& shown = timed.counters.emplace_back(model::CounterTrack{counter.name});
    for (const auto& [at, value] : counter.points) {
      const auto holds_it = [at = at](const Span& span) {
        return span.begin <= at && at <= span.end;
      };
      if (std::ranges::any_of(spans, holds_it)) shown.points.emplace_back(to_ns(at), value);
    }
  }
  sink.begin_rank(timed);
  std::uint64_t lost = 0;
  for (std::size_t track = 0; track < logs.size() && !spans.empty(); ++track) {
    const Reader read = reader(track, to_ns);
    for (std::vector<Event> events; read(events), !events.empty();) sink.add(track, events);
    lost += logs[track].lost;
  }
  return lost;
}

}  // namespace sonde::core
