#include "waits/windows.hpp"

#include <charconv>
#include <queue>

namespace sonde::waits {
namespace {

using model::Event;
using model::EventKind;

constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

/// The start of a stream's name, as in `GPU 0`.
std::string_view device_of(const model::Track& stream) {
  return std::string_view(stream.name).substr(0, stream.name.find(' ', stream.name.find(' ') + 1));
}

/// As in `GPU 0 stream 7 (2)`.
std::uint32_t number_of(const model::Track& stream) {
  constexpr std::string_view word = " stream ";
  std::uint32_t number = none;
  const std::string& name = stream.name;
  if (const std::size_t at = name.find(word); at != name.npos)
    std::from_chars(name.data() + at + word.size(), name.data() + name.size(), number);
  return number;
}

/// What only the thread that drives a rank does.
bool is_of_a_lead(const Event& event) {
  if (event.kind == EventKind::release) return event.join == Join::fork;
  if (event.kind == EventKind::collective) return event.join != Join::barrier;
  return event.kind == EventKind::send || event.kind == EventKind::receive ||
         event.kind == EventKind::launch;
}

}  // namespace

Windows::Windows(Mail& mail, model::Events& events, Paths& paths, std::size_t most_events)
    : mail_(mail), events_(events), most_events_(most_events) {
  events.rewind();
  for (const auto& [header, end_ns, whole_until_ns] : events.ranks) {
    RankContext& rank = ranks_.emplace_back();
    for (FrameId frame = 0; frame < header.frames.size(); ++frame)
      rank.frames.push_back(paths.intern(header.frames[frame]));
    const auto first = static_cast<std::uint32_t>(graph.tracks.size());
    std::map<std::string_view, std::uint32_t> devices;
    for (std::uint32_t number = 0; number < header.tracks.size(); ++number) {
      const model::Track& track = header.tracks[number];
      rank.has_gpu |= track.is_gpu;
      graph.tracks.push_back(
          {header.rank, number, first,
           track.is_gpu ? devices.emplace(device_of(track), first + number).first->second : none,
           track.is_gpu ? number_of(track) : none});
      readers_.push_back({ranks_.size() - 1});
      builders_.emplace_back(paths, graph, rank, first + number);
    }
    trace_end_ns = std::max(trace_end_ns, end_ns);
    whole_until_ns_ = std::min(whole_until_ns_, whole_until_ns);
  }
  trace_end_ns = mail.most(trace_end_ns);
  whole_until_ns_ = -mail.most(-whole_until_ns_);
}

std::int64_t Windows::read_ahead() {
  using Reach = std::pair<std::int64_t, std::size_t>;
  std::priority_queue<Reach, std::vector<Reach>, std::greater<>> shortest;
  for (std::size_t track = 0; track < readers_.size(); ++track) {
    const Reader& reader = readers_[track];
    if (!reader.has_ended)
      shortest.emplace(reader.ahead.empty() ? -1 : reader.ahead.back().ns, track);
  }
  // Only what lies before every track's reach counts, or tracks that are far ahead would fill it.
  std::size_t at_hand = 0;
  for (std::vector<Event> more; !shortest.empty();) {
    const auto [reach, track] = shortest.top();
    Reader& reader = readers_[track];
    at_hand += reader.ahead.size() - std::exchange(reader.counted, reader.ahead.size());
    if (at_hand >= most_events_ && reach >= 0) return reach;
    shortest.pop();
    events_.next(reader.rank, graph.tracks[track].number, more);
    reader.has_ended = more.empty();
    reader.ahead.insert(reader.ahead.end(), more.begin(), more.end());
    if (!reader.has_ended) shortest.emplace(more.back().ns, track);
  }
  return never;
}

/// The main thread, unless it leaves that work to another.
void Windows::choose_leads() {
  std::vector<std::uint32_t> leads(ranks_.size(), none);
  for (std::uint32_t track = 0; track < readers_.size(); ++track) {
    std::uint32_t& lead = leads[readers_[track].rank];
    if (lead == none && std::ranges::any_of(readers_[track].ahead, is_of_a_lead)) lead = track;
  }
  for (std::uint32_t track = 0; track < readers_.size(); ++track) {
    if (const std::uint32_t lead = leads[readers_[track].rank]; lead != none)
      graph.tracks[track].lead = lead;
  }
}

bool Windows::next() {
  if (is_last_) return false;
  const std::int64_t cut = std::min(-mail_.most(-read_ahead()), whole_until_ns_);
  is_last_ = cut == whole_until_ns_;
  if (is_first_) choose_leads();
  for (RankContext& rank : ranks_) {
    rank.is_in_first_window = is_first_;
    rank.forks.clear();
  }
  is_first_ = false;
  const auto clear = [](auto&... lists) { (lists.clear(), ...); };
  clear(graph.steps, graph.works, graph.samples, graph.sends, graph.receives, graph.collectives,
        graph.barriers, graph.requests, graph.releases, graph.acquires, graph.stream_marks);
  for (std::size_t track = 0; track < readers_.size(); ++track) {
    Reader& reader = readers_[track];
    const auto end = std::ranges::upper_bound(reader.ahead, cut, {}, &Event::ns);
    graph.tracks[track].first = static_cast<std::uint32_t>(graph.steps.size());
    builders_[track].add({reader.ahead.begin(), end});
    if (cut == never) builders_[track].finish(events_.ranks[reader.rank].end_ns, trace_end_ns);
    graph.tracks[track].last = static_cast<std::uint32_t>(graph.steps.size());
    const bool has_gone_quiet = 4 * reader.ahead.size() < reader.ahead.capacity();
    reader.ahead.erase(reader.ahead.begin(), end);
    if (has_gone_quiet || is_last_) reader.ahead.shrink_to_fit();
    reader.counted = 0;
  }
  return true;
}

}  // namespace sonde::waits
