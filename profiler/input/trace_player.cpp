#include "input/trace_player.hpp"

#include <fmt/core.h>

#include "model/names.hpp"
#include "support/text.hpp"

namespace sonde::input {
namespace {

using model::EventKind;

constexpr std::size_t batch_events = 4096;

template <class Number>
Number number_or_zero(const Field& object, std::string_view key) {
  const Field value = object.optional(key);
  return value.is_null() ? 0 : static_cast<Number>(value.whole(std::numeric_limits<Number>::max()));
}

void add_frame(const Field& stored, model::Frames& frames) {
  const auto [name, source, label, module, function, file] = [&](auto... keys) {
    return std::array{(stored.has(keys) ? stored[keys].bytes() : std::string())...};
  }("name", "source", "label", "module", "function", "file");
  model::Frame frame{.kind = stored["kind"].among<model::FrameKind>(analysis::stored::frame_kinds),
                     .name = name,
                     .source = source,
                     .roles = number_or_zero<model::Roles>(stored, "roles"),
                     .location = {module, file, number_or_zero<std::uint32_t>(stored, "line"),
                                  number_or_zero<std::uint32_t>(stored, "offset"), function},
                     .detail = label};
  if (stored.has("direction"))
    frame.direction = stored["direction"].among<model::Direction>(model::names::directions);
  const std::size_t next = frames.size();
  if (frames.intern(frame) != next) stored.refuse("this frame is there twice");
}

model::Track track_of(const Field& stored) {
  model::Track track{stored["name"].bytes(), stored.optional("is_gpu").boolean()};
  stored.optional("cpus").for_items([&](const Field& cpu) {
    track.cpu.allowed.push_back(static_cast<std::uint32_t>(cpu.whole(UINT32_MAX)));
  });
  track.cpu.running_ns = number_or_zero<std::int64_t>(stored, "running_ns");
  track.cpu.queued_ns = number_or_zero<std::int64_t>(stored, "queued_ns");
  return track;
}

model::CounterTrack counter_of(const Field& stored) {
  model::CounterTrack counter{stored["name"].bytes()};
  stored["points"].for_items([&](const Field& point) {
    counter.points.emplace_back(point[0].whole(INT64_MAX), point[1].number());
  });
  return counter;
}

}  // namespace

void TracePlayer::begin_rank(model::TraceHeader header) {
  end_track();
  if (!ranks_.insert(header.rank).second)
    throw BadFile(fmt::format("rank {} is there twice", header.rank));
  header_ = std::move(header);
  is_played_.assign(header_.tracks.size(), false);
  sink_.begin_rank(header_);
}

void TracePlayer::begin_rank(const Field& header) {
  model::TraceHeader read{
      static_cast<int>(header["rank"].whole(limit::ranks)), header["host"].bytes(), {}, {}};
  header["frames"].for_items([&](const Field& frame) { add_frame(frame, read.frames); });
  header["tracks"].for_items([&](const Field& track) { read.tracks.push_back(track_of(track)); });
  header.optional("counters").for_items([&](const Field& one) {
    read.counters.push_back(counter_of(one));
  });
  begin_rank(std::move(read));
}

void TracePlayer::turn_to(std::uint64_t track) {
  if (track_ == track) return;
  end_track();
  if (track >= is_played_.size()) throw BadFile(fmt::format("there is no track {}", track));
  if (is_played_[track])
    throw BadFile(fmt::format("the events of track {} do not follow one another", track));
  is_played_[track] = true;
  track_ = track;
}

void TracePlayer::add(model::Event event) {
  if (event.ns < last_ns_) throw BadFile("an event is earlier than the one before it");
  last_ns_ = event.ns;
  if (event.kind == EventKind::end) {
    if (open_.empty()) throw BadFile("a slice ends that has not begun");
    event.frame = open_.back();
    open_.pop_back();
    ++slices_;
  }
  const bool has_frame =
      event.kind == EventKind::begin || event.kind == EventKind::sample || event.frame != 0;
  if (has_frame && event.frame >= header_.frames.size())
    throw BadFile(fmt::format("there is no frame {}", event.frame));
  if (event.kind == EventKind::begin) open_.push_back(event.frame);
  batch_.push_back(event);
  if (batch_.size() == batch_events) hand_over();
}

void TracePlayer::finish(const Field& ending) {
  end_track();
  model::Metadata metadata;
  ending.optional("otherData").for_members([&](const std::string& key, const Field& value) {
    metadata[support::unescape_bytes(key)] = value.bytes();
  });
  std::vector<std::string> notes;
  ending.optional("notes").for_items([&](const Field& note) { notes.push_back(note.bytes()); });
  sink_.finish(metadata, notes);
}

void TracePlayer::hand_over() {
  if (!batch_.empty()) sink_.add(track_.value(), batch_);
  batch_.clear();
}

void TracePlayer::end_track() {
  if (!open_.empty()) {
    throw BadFile(
        fmt::format("a slice of track {} of rank {} never ends", track_.value(), header_.rank));
  }
  hand_over();
  track_.reset();
  last_ns_ = 0;
}

void check_version(std::uint64_t version, std::uint64_t latest) {
  if (version == 0 || version > latest) {
    throw BadFile(
        fmt::format("it has version {}, and this Sonde reads up to version {}", version, latest));
  }
}

}  // namespace sonde::input
