// Stands between a file of a trace and a sink, and lets through only what a run could have given.
#pragma once

#include <set>

#include "analysis/stored_trace.hpp"
#include "input/json.hpp"

namespace sonde::input {

/// Each function throws BadFile, or what the sink throws.
class TracePlayer {
 public:
  static constexpr std::int64_t latest_ns = 1'000'000'000'000'000'000;

  explicit TracePlayer(model::TraceSink& sink) : sink_(sink) {}

  void begin_rank(model::TraceHeader header);
  /// `header` is what output/trace_json.hpp wrote.
  void begin_rank(const Field& header);
  /// The events that follow are of this track of the rank.
  void turn_to(std::uint64_t track);
  /// An end gets the frame of its begin.
  void add(model::Event event);
  /// Adds one event of analysis::stored::encode(), whose numbers `next` returns. Returns its time.
  std::int64_t decode(std::int64_t before_ns, auto next);
  /// `ending` has `notes` and `otherData`.
  void finish(const Field& ending);

  /// Of the current track.
  [[nodiscard]] std::int64_t last_ns() const { return last_ns_; }
  /// That have ended, on all tracks.
  [[nodiscard]] std::uint64_t slices() const { return slices_; }

 private:
  void hand_over();
  void end_track();

  model::TraceSink& sink_;
  model::TraceHeader header_;
  std::set<int> ranks_;
  std::vector<bool> is_played_;  ///< by track
  std::optional<std::size_t> track_;
  std::vector<model::FrameId> open_;
  std::int64_t last_ns_ = 0;
  std::uint64_t slices_ = 0;
  std::vector<model::Event> batch_;
};

/// Throws BadFile unless `version` is one up to `latest`.
void check_version(std::uint64_t version, std::uint64_t latest);

std::int64_t TracePlayer::decode(std::int64_t before_ns, auto next) {
  namespace stored = analysis::stored;
  const std::uint64_t pause = next();
  if (pause > static_cast<std::uint64_t>(latest_ns - before_ns))
    throw BadFile("a time is out of range");
  const std::int64_t ns = before_ns + static_cast<std::int64_t>(pause);
  const std::uint64_t code = next();
  stored::Fields fields{};
  for (std::size_t index = 0, present = code >> stored::kind_bits; present != 0;
       ++index, present >>= 1U) {
    const std::uint64_t value = (present & 1U) != 0 ? next() : 0;
    if (index < fields.size()) fields[index] = value;
  }
  const auto kind = static_cast<model::EventKind>(code % (1U << stored::kind_bits));
  const auto [frame, peer, tag, bytes, link, communicator, request, join] = fields;
  if ((frame | peer | tag) >> 32U != 0) throw BadFile("a frame, a rank or a tag is out of range");
  const bool knows_join = join <= static_cast<std::uint64_t>(stored::last_join);
  if (kind <= stored::last_kind) {
    add({ns, kind, static_cast<model::FrameId>(frame), static_cast<std::int32_t>(peer),
         static_cast<std::int32_t>(tag), bytes, link, communicator, request,
         knows_join ? static_cast<model::Join>(join) : model::Join::none});
  }
  return ns;
}

}  // namespace sonde::input
