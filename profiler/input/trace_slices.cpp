// Recovers the events of a sonde-trace that has only slices and arrows. A slice stands after those
// inside it, and an arrow's head may stand anywhere. So a first pass keeps the slices that hold
// others and the arrows of messages, and a second one plays the file.
#include <deque>
#include <unordered_map>
#include <utility>

#include "input/chrome_lines.hpp"

namespace sonde::input {
namespace {

using model::Event;
using model::EventKind;
using model::Frame;
using model::FrameKind;

/// The writer moves a head by so much at the most, to put it after its tail.
constexpr std::int64_t most_skew_ns = 1'000'000;

/// Makes a call site of the end of a title, as in `MPI_Recv at exchange halo.cpp:40`.
void split_call_site(Frame& call) {
  const std::size_t at = call.name.find(" at ");
  if (at == call.name.npos || at + 4 == call.name.size()) return;
  const std::string_view site = call.name.substr(at + 4);
  call.name = call.name.substr(0, at);
  call.location.function = site;
  const auto is_number = [&](std::size_t from, std::uint32_t& number, int base) {
    const char* end = site.data() + site.size();
    std::uint32_t value = 0;
    if (std::from_chars(site.data() + from, end, value, base).ptr != end) return false;
    return (number = value) != 0;
  };
  const std::size_t space = site.rfind(' ');
  const std::size_t colon = site.rfind(':');
  const std::size_t plus = site.rfind("+0x");
  if (space > 0 && space < colon && colon != site.npos &&
      is_number(colon + 1, call.location.line, 10)) {
    call.location.function = site.substr(0, space);
    call.location.file = site.substr(space + 1, colon - space - 1);
  } else if (plus > 0 && plus != site.npos && is_number(plus + 3, call.location.offset, 16)) {
    call.location.function = site.substr(0, plus);
  }
}

Frame gpu_frame(std::string_view title, std::string_view full_name) {
  if (title == "memset") return {FrameKind::memset};
  for (std::size_t index = 0; index < model::names::directions.size(); ++index) {
    const Frame copy{.kind = FrameKind::copy, .direction = static_cast<model::Direction>(index)};
    if (title == copy.title()) return copy;
  }
  Frame kernel{FrameKind::kernel, full_name.empty() ? title : full_name};
  if (full_name.find("Kokkos::") != full_name.npos) kernel.detail = title;
  return model::with_known_roles(kernel);
}

Frame host_frame(std::string_view title, std::string_view category) {
  if (category == "openmp") {
    Frame frame{FrameKind::barrier, title, category};
    split_call_site(frame);
    if (frame.name == "omp task") frame.kind = FrameKind::task;
    if (frame.name.starts_with("omp parallel")) frame.kind = FrameKind::parallel;
    return frame;
  }
  Frame frame = model::frame_of_kind(category == "cuda" ? "cuda_api" : category, title);
  if (!is_call(frame.kind)) return frame;
  split_call_site(frame);
  frame.roles = 0;
  return model::with_known_roles(frame);
}

struct Slice {
  std::int64_t begin_ns;
  std::uint64_t number;  ///< among the slices of the file
  model::FrameId frame;
};

struct ArrowEnd {
  std::uint64_t id;
  std::int64_t ns;
  EventKind kind;
};

struct Sent {
  int from;
  std::int32_t tag;
  std::uint64_t link;
  std::int64_t ns;
};

struct Receipt {
  std::int64_t ns;
  std::uint64_t link;
  bool is_moved;
};

struct Track {
  std::size_t rank;  ///< in the order of the file
  std::size_t index;
  std::deque<Slice> outer{};  ///< the slices that hold others
  std::vector<ArrowEnd> heads{};
};

class SliceReader {
 public:
  explicit SliceReader(TracePlayer& player) : player_(player) {}

  void read(const std::filesystem::path& path) {
    File first(path);
    for_event_lines(
        first, [&](Line line) { return take(line); }, [](const Field& /*ending*/) {});
    is_playing_ = true;
    slices_ = 0;
    track_ = nullptr;
    File second(path);
    for_event_lines(
        second, [&](Line line) { return take(line); },
        [&](const Field& ending) {
          begin_ranks_before(headers_.size());
          player_.finish(ending);
        });
  }

 private:
  bool take(Line line) {
    const std::string_view whole = line.rest;
    line.expect(R"({"ph":")");
    if (line.skip(R"(X",)")) {
      take_slice(line);
    } else if (const bool is_tail = line.skip(R"(s",)"); is_tail || line.skip(R"(f","bp":"e",)")) {
      take_arrow_end(line, is_tail);
    } else if (!is_playing_ && line.skip("M")) {
      take_name(Document(whole).top());
    }
    return true;
  }

  void take_name(const Field& event) {
    const std::string& what = event["name"].text();
    if (what != "process_name" && what != "thread_name") return;
    const int rank = static_cast<int>(event["pid"].whole(limit::ranks)) - 1;
    if (rank < 0) event["pid"].refuse("there is no such rank");
    if (headers_.empty() || headers_.back().rank != rank) {
      headers_.push_back({rank, "", {}, {}});
      frames_.emplace_back();
    }
    model::TraceHeader& header = headers_.back();
    const std::string name = event["args"]["name"].bytes();
    if (what == "process_name") {
      if (const std::size_t on = name.find(" on "); on != name.npos)
        header.host = name.substr(on + 4);
      return;
    }
    tracks_.try_emplace(event["tid"].whole(), Track{headers_.size() - 1, header.tracks.size()});
    header.tracks.push_back({name, name.starts_with("GPU")});
  }

  Track& track_of(Line& line) {
    line.expect(R"(,"pid":)").number();
    const auto found = tracks_.find(line.expect(R"(,"tid":)").number());
    if (found == tracks_.end()) throw BadFile("tid: there is no such track");
    return found->second;
  }

  void take_arrow_end(Line line, bool is_tail) {
    const bool is_message = line.skip(R"("name":"message")");
    line.up_to(R"("id":"0x)");
    const std::uint64_t id = line.expect(R"("id":"0x)").number(16);
    Track& track = track_of(line.expect("\""));
    const std::int64_t ns = line.expect(R"(,"ts":)").ns();
    if (is_message && !is_tail) {
      if (!is_playing_) track.heads.push_back({id, ns, EventKind::receive});
      return;
    }
    turn_to(track);
    const EventKind of_launch = is_tail ? EventKind::launch : EventKind::arrival;
    ends_.push_back({id, ns, is_message ? EventKind::send : of_launch});
  }

  void take_slice(Line line) {
    const std::string_view names = line.up_to(R"(,"pid":)");
    turn_to(track_of(line));
    const std::int64_t begin_ns = line.expect(R"(,"ts":)").ns();
    const std::int64_t end_ns = begin_ns + line.expect(R"(,"dur":)").ns();
    const bool is_kernel = line.rest.starts_with(R"(,"args":{"kernel")");
    const Slice slice{begin_ns, slices_++, frame_of(names, is_kernel ? line.rest : "}")};
    find_events(line, begin_ns, end_ns);
    if (is_playing_) return play(slice, end_ns);
    if (begin_ns <= std::exchange(previous_begin_ns_, begin_ns) && !is_gpu())
      track_->outer.push_back(slice);
  }

  [[nodiscard]] bool is_gpu() const { return headers_[track_->rank].tracks[track_->index].is_gpu; }

  /// The two parts make a JSON object, but for its first brace.
  model::FrameId frame_of(std::string_view names, std::string_view arguments) {
    key_.assign("{").append(names).append(arguments);
    auto& known = frames_[track_->rank];
    if (const auto found = known.find(key_); found != known.end()) return found->second;
    const Document document(key_);
    const Field slice = document.top();
    const std::string title = slice["name"].bytes();
    const std::string full_name = slice.has("args") ? slice["args"]["kernel"].bytes() : "";
    const std::string& category = slice["cat"].text();
    return known[key_] = headers_[track_->rank].frames.intern(
               category == "gpu" ? gpu_frame(title, full_name) : host_frame(title, category));
  }

  /// Fills `events_` with those of the slice itself.
  void find_events(Line line, std::int64_t begin_ns, std::int64_t end_ns) {
    auto own = ends_.end();
    while (own != ends_.begin() && own[-1].ns > begin_ns) --own;
    events_.clear();
    auto tail = own;
    for (bool more = line.skip(R"(,"args":{"messages":[)"); more; more = line.skip("},")) {
      const bool is_send = line.skip(R"({"to":)");
      if (!is_send) line.expect(R"({"from":)");
      Event& event = events_.emplace_back(
          Event{is_send ? begin_ns : end_ns, is_send ? EventKind::send : EventKind::receive});
      event.peer = line.number<std::int32_t>();
      event.tag = line.expect(R"(,"tag":)").number<std::int32_t>();
      event.bytes = line.expect(R"(,"bytes":)").number();
      if (!is_send) {
        pair_receive(event, begin_ns, end_ns);
        continue;
      }
      while (tail != ends_.end() && tail->kind != EventKind::send) ++tail;
      if (tail != ends_.end()) pair_send(event, *tail++);
    }
    for (auto end = own; end != ends_.end(); ++end) {
      if (end->kind == EventKind::send) continue;
      const std::int64_t ns = end->kind == EventKind::arrival ? begin_ns : end->ns;
      events_.push_back({.ns = ns, .kind = end->kind, .link = end->id});
    }
    ends_.erase(own, ends_.end());
  }

  void pair_send(Event& send, const ArrowEnd& tail) {
    const int rank = headers_[track_->rank].rank;
    const auto [sent, is_new] = sent_.try_emplace(tail.id, Sent{rank, send.tag, 0, tail.ns});
    if (is_new) sent->second.link = ++counts_[{rank, send.peer, send.tag}];
    send.link = sent->second.link;
    send.ns = tail.ns;
  }

  void pair_receive(Event& receive, std::int64_t begin_ns, std::int64_t end_ns) {
    const auto found = receipts_.find({receive.peer, receive.tag});
    if (found == receipts_.end()) return;
    std::deque<Receipt>& waiting = found->second;
    while (!waiting.empty() && waiting.front().ns <= begin_ns) waiting.pop_front();
    if (waiting.empty()) return;
    const Receipt& next = waiting.front();
    if (next.ns > end_ns + 1 + (next.is_moved ? most_skew_ns : 0)) return;
    receive.ns = next.ns;
    receive.link = next.link;
    waiting.pop_front();
  }

  void turn_to(Track& track) {
    if (std::exchange(track_, &track) == &track) return;
    ends_.clear();
    previous_begin_ns_ = -1;
    if (!is_playing_) return;
    if (track.rank + 1 < ranks_begun_) throw BadFile("the events of a rank do not follow it");
    begin_ranks_before(track.rank + 1);
    player_.turn_to(track.index);
    open_.clear();
    std::ranges::sort(track.outer, {},
                      [](const Slice& one) { return std::pair(one.begin_ns, ~one.number); });
    std::ranges::stable_sort(track.heads, {}, &ArrowEnd::ns);
    receipts_.clear();
    for (const ArrowEnd& head : std::exchange(track.heads, {})) {
      const auto tail = sent_.find(head.id);
      if (tail == sent_.end()) continue;
      const Sent& sent = tail->second;
      receipts_[{sent.from, sent.tag}].push_back({head.ns, sent.link, head.ns == sent.ns + 1});
    }
  }

  void begin_ranks_before(std::size_t end) {
    while (ranks_begun_ < end) player_.begin_rank(headers_[ranks_begun_++]);
  }

  void play(const Slice& slice, std::int64_t end_ns) {
    for (std::deque<Slice>& outer = track_->outer; !outer.empty(); outer.pop_front()) {
      const Slice& next = outer.front();
      if (next.number <= slice.number) continue;
      if (next.begin_ns > slice.begin_ns || (!open_.empty() && next.number > open_.back())) break;
      player_.add({next.begin_ns, EventKind::begin, next.frame});
      open_.push_back(next.number);
    }
    if (!open_.empty() && open_.back() == slice.number) {
      open_.pop_back();
    } else {
      // GPU work that was drawn after its launch can overlap later work that has no launch.
      const std::int64_t overlap = std::max<std::int64_t>(player_.last_ns() - slice.begin_ns, 0);
      const std::int64_t delay = is_gpu() ? overlap : 0;
      if (delay > TracePlayer::latest_ns - end_ns) throw BadFile("a time is out of range");
      player_.add({slice.begin_ns + delay, EventKind::begin, slice.frame});
      end_ns += delay;
    }
    if (events_.size() > 1) std::ranges::stable_sort(events_, {}, &Event::ns);
    for (Event& event : events_) {
      event.ns = std::max(std::min(event.ns, end_ns), player_.last_ns());
      player_.add(event);
    }
    player_.add({end_ns, EventKind::end});
  }

  TracePlayer& player_;
  // What the first pass finds:
  std::vector<model::TraceHeader> headers_;
  std::vector<std::unordered_map<std::string, model::FrameId>> frames_;  ///< by rank and key
  std::map<std::uint64_t, Track> tracks_;                                ///< by tid
  std::unordered_map<std::uint64_t, Sent> sent_;                         ///< by the arrow's id
  std::map<std::array<int, 3>, std::uint64_t> counts_;  ///< of messages, by ranks and tag
  // Where a pass is:
  bool is_playing_ = false;
  std::size_t ranks_begun_ = 0;
  std::uint64_t slices_ = 0;
  Track* track_ = nullptr;
  std::int64_t previous_begin_ns_ = -1;
  std::vector<ArrowEnd> ends_;                                   ///< whose slices are yet to come
  std::vector<std::uint64_t> open_;                              ///< the numbers of outer slices
  std::map<std::pair<int, int>, std::deque<Receipt>> receipts_;  ///< by sender and tag
  std::vector<Event> events_;
  std::string key_;
};

}  // namespace

void play_slices(const std::filesystem::path& path, TracePlayer& player) {
  if (!std::filesystem::is_regular_file(path))
    throw BadFile("a trace without lines 'sonde_events' is read twice, so it cannot be a pipe");
  SliceReader(player).read(path);
}

}  // namespace sonde::input
