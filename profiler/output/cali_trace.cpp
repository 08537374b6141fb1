#include "output/cali_trace.hpp"

#include <unordered_map>
#include <utility>

#include "output/cali_text.hpp"
#include "output/gzip.hpp"

namespace sonde::output {
namespace {

using model::Event;
using model::EventKind;
using namespace model::cali;
namespace names = model::names;

/// Stands for the parent of an outermost region. No node has this number.
constexpr Id no_node = 0;

class CaliTrace final : public model::TraceSink, CaliText {
 public:
  CaliTrace(ByteSink write, bool compress) : write_(std::move(write)) {
    if (compress) gzip_.emplace();
  }

  void begin_rank(const model::TraceHeader& header) override {
    header_ = header;
    const Id rank = node(rank_, std::to_string(header.rank));
    tracks_.clear();
    for (const model::Track& track : header.tracks)
      tracks_.push_back({.label = node(track_, track.name, rank)});
    launches_.clear();
    nodes_.clear();
  }

  void add(std::size_t track, std::span<const Event> events) override {
    constexpr std::size_t piece_bytes = std::size_t{1} << 18U;
    const bool is_gpu = header_.tracks.at(track).is_gpu;
    for (const Event& event : events) {
      is_gpu ? add_of_gpu(tracks_[track], event) : add_of_thread(tracks_[track], event);
      if (text.size() >= piece_bytes) hand_over(false);
    }
  }

  void finish(const model::Metadata& given, const std::vector<std::string>& notes) override {
    model::Metadata metadata = given;
    metadata.erase(names::rank_column);
    metadata["cali.channel"] = "event-trace";
    metadata["sonde.trace.version"] = std::to_string(names::trace_version);
    if (!notes.empty()) metadata[names::notes_key] = fmt::to_string(fmt::join(notes, " "));
    put_globals(metadata);
    hand_over(true);
  }

 private:
  struct Visit {
    Id path;  ///< of GPU work: the row that launched it
    std::int64_t begin_ns;
  };

  struct Track {
    Id label;
    std::optional<std::int64_t> last_ns{};
    std::vector<Visit> open{};

    [[nodiscard]] Id path() const { return open.empty() ? no_node : open.back().path; }
  };

  Id number(const char* name, int flags = 0) {
    return attribute(name, whole_type, as_value | of_thread | no_events | flags);
  }

  /// The node for a frame's name under an attribute, which is written the first time.
  Id node_of(Id its_attribute, model::FrameId frame, Id parent) {
    const auto [known, is_new] = nodes_.try_emplace({its_attribute, frame, parent});
    if (is_new) {
      known->second = node(its_attribute, header_.frames[frame].title(),
                           parent != no_node ? std::optional(parent) : std::nullopt);
    }
    return known->second;
  }

  /// Such as `event.begin#region`.
  Id marker_of(const Event& event) {
    const model::Frame frame = header_.frames[event.frame];
    const auto [known, is_new] = markers_.try_emplace({event.kind, attribute_of(frame)});
    if (is_new) {
      const char* edge = event.kind == EventKind::begin ? "event.begin#" : "event.end#";
      known->second = attribute(edge + kind_attribute(frame), string_type, of_thread | no_events);
    }
    return known->second;
  }

  /// A record has the time since the last one, and the path that this time was spent in.
  void add_of_thread(Track& track, const Event& event) {
    const bool is_edge =
        event.kind == EventKind::begin || (event.kind == EventKind::end && !track.open.empty());
    if (event.kind == EventKind::launch) launches_[event.link] = track.path();
    if (event.kind == EventKind::send || event.kind == EventKind::receive)
      put_message(track, event);
    if (!is_edge) return;
    const Id here = node_of(marker_of(event), event.frame, track.path());
    const std::int64_t since = event.ns - track.last_ns.value_or(event.ns);
    track.last_ns = event.ns;
    if (event.kind == EventKind::begin) {
      append(text, "__rec=ctx,ref={}={},attr={}={},data={}={}\n", track.label, here, offset_,
             duration_, event.ns, since);
      const Id kind = attribute_of(header_.frames[event.frame]);
      track.open.push_back({node_of(kind, event.frame, track.path()), event.ns});
    } else {
      append(text, "__rec=ctx,ref={}={},attr={}={}={}={},data={}={}={}=1\n", track.label, here,
             offset_, duration_, inclusive_, count_, event.ns, since,
             event.ns - track.open.back().begin_ns);
      track.open.pop_back();
    }
  }

  void put_message(const Track& track, const Event& event) {
    if (track.open.empty()) return;
    append(text, "__rec=ctx,ref={}={},attr={}={}={}={},data={}={}={}={}\n", track.label,
           track.path(), offset_, event.kind == EventKind::send ? destination_ : origin_, tag_,
           size_, event.ns, event.peer, event.tag, event.bytes);
  }

  /// GPU work is one record, in the row that launched it.
  void add_of_gpu(Track& track, const Event& event) {
    if (event.kind == EventKind::begin) track.open.push_back({no_node, event.ns});
    if (track.open.empty()) return;
    if (event.kind == EventKind::arrival && launches_.contains(event.link))
      track.open.back().path = launches_[event.link];
    if (event.kind != EventKind::end) return;
    const auto [path, begin_ns] = track.open.back();
    track.open.pop_back();
    const model::Frame frame = header_.frames[event.frame];
    const auto [kind, is_new] = activities_.try_emplace(frame.kind);
    if (is_new) kind->second = node(activity_, kind_name(frame));
    const bool is_kernel = frame.kind == model::FrameKind::kernel;
    const Id work = is_kernel ? node_of(kernel_, event.frame, kind->second) : kind->second;
    append(text, "__rec=ctx,ref={}={}", track.label, work);
    if (path != no_node) append(text, "={}", path);
    append(text, ",attr={}={}={},data={}={}={}\n", gpu_start_, gpu_end_, gpu_duration_, begin_ns,
           event.ns, event.ns - begin_ns);
  }

  void hand_over(bool is_last) {
    gzip_ ? write_(gzip_->compress(text, is_last)) : write_(text);
    text.clear();
  }

  ByteSink write_;
  std::optional<Gzip> gzip_;

  const Id rank_ = attribute(names::rank_column, int_type, of_process | no_events);
  const Id track_ = attribute("sonde.track", string_type, of_thread | no_events);
  const Id offset_ = number("time.offset.ns");
  const Id duration_ = number("time.duration.ns", summable);
  const Id inclusive_ = number("time.inclusive.duration.ns", summable);
  const Id count_ = number("region.count", summable);
  const Id destination_ = attribute("mpi.msg.dst", int_type, as_value | no_events);
  const Id origin_ = attribute("mpi.msg.src", int_type, as_value | no_events);
  const Id tag_ = attribute("mpi.msg.tag", int_type, as_value | no_events);
  const Id size_ = number("mpi.msg.size", summable);
  const Id activity_ = attribute(names::activity_attribute, string_type, no_events);
  const Id kernel_ = attribute(names::kernel_attribute, string_type, no_events);
  const Id gpu_start_ = number("cupti.activity.start");
  const Id gpu_end_ = number("cupti.activity.end");
  const Id gpu_duration_ = number("cupti.activity.duration", summable);
  std::map<std::pair<EventKind, Id>, Id> markers_;
  std::map<model::FrameKind, Id> activities_;

  // Of the present rank:
  model::TraceHeader header_;
  std::vector<Track> tracks_;
  std::map<std::tuple<Id, model::FrameId, Id>, Id> nodes_;
  std::unordered_map<std::uint64_t, Id> launches_;  ///< their paths, by correlation id
};

}  // namespace

std::unique_ptr<model::TraceSink> cali_trace(ByteSink write, bool compress) {
  return std::make_unique<CaliTrace>(std::move(write), compress);
}

}  // namespace sonde::output
