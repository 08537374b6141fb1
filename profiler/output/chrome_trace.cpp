#include "output/traces.hpp"

#include <fmt/compile.h>

#include <utility>

#include "analysis/slices.hpp"
#include "output/arrow_order.hpp"
#include "output/gzip.hpp"
#include "output/trace_json.hpp"

namespace sonde::output {
namespace {

using model::Event;
using model::EventKind;

constexpr std::size_t piece_bytes = std::size_t{1} << 18U;
constexpr std::size_t list_bytes = std::size_t{1} << 15U;

class ChromeTrace final : public model::TraceSink {
 public:
  ChromeTrace(ByteSink write, bool compress) : write_(std::move(write)) {
    if (compress) gzip_.emplace();
    put(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  void begin_rank(const model::TraceHeader& header) override {
    put_list();
    rank_ = header.rank;
    start_event();
    put(fmt::format(R"({{"ph":"M","name":"sonde_rank","pid":{},"tid":0,"args":{}}})", pid(),
                    json_of(header)));
    names_.clear();
    order_.forget_launches();
    const analysis::KernelNames kernels(header.frames);
    for (model::FrameId id = 0; id < header.frames.size(); ++id) {
      const model::Frame frame = header.frames[id];
      const std::string name = analysis::slice_title(frame, kernels);
      const bool is_short = frame.kind == model::FrameKind::kernel && name != frame.name;
      names_.push_back({json_string(name),
                        frame.source.empty() ? "region" : std::string(frame.source),
                        is_short ? json_string(frame.name) : ""});
    }
    describe("process_name", 0, "name",
             json_string(fmt::format("rank {} on {}", rank_, header.host)));
    describe("process_sort_index", 0, "sort_index", std::to_string(rank_));
    tracks_ = header.tracks;
    first_tid_ = next_tid_;
    for (const model::Track& track : tracks_)
      describe("thread_name", next_tid_++, "name", json_string(track.name));
    for (const model::CounterTrack& counter : header.counters) put_counter(counter);
  }

  void add(std::size_t track, std::span<const Event> events) override {
    if (tid_ != first_tid_ + track) {
      put_list();
      free_from_ns_ = 0;
    }
    tid_ = first_tid_ + track;
    place_ = fmt::format(R"("pid":{},"tid":{})", pid(), tid_);
    is_gpu_ = tracks_.at(track).is_gpu;
    for (const Event& event : events) {
      add(event);
      list(event);
    }
  }

  void finish(const model::Metadata& metadata, const std::vector<std::string>& given) override {
    put_list();
    for (const ArrowEnd& head : order_.unpaired_heads()) put_receipt(head);
    const std::vector<std::string> notes = order_.with_own_note(given);
    put(fmt::format("\n],\"format\":\"sonde-trace\",\"version\":{},{}}}\n",
                    model::names::trace_version, json_ending(metadata, notes)));
    hand_over(true);
  }

 private:
  struct Name {
    std::string quoted;
    std::string category;
    std::string full_kernel;  ///< quoted too; empty unless the name is a short one
  };

  /// Perfetto takes 0 for the idle task, and a thread for the main one of a process of its number.
  [[nodiscard]] int pid() const { return rank_ + 1; }

  void put(std::string_view text) { text_.append(text); }
  void start_event() {
    if (text_.size() >= piece_bytes) hand_over(false);
    put(std::exchange(is_first_, false) ? "\n" : ",\n");
  }

  void put_microseconds(std::int64_t ns) {
    put({fmt::format_int(ns / 1000).c_str()});
    const auto digit = [&](int unit) { return static_cast<char>('0' + ns / unit % 10); };
    const std::array<char, 4> fraction{'.', digit(100), digit(10), digit(1)};
    text_.append(fraction);
  }

  void put_counter(const model::CounterTrack& counter) {
    for (const auto& [ns, value] : counter.points) {
      start_event();
      put(fmt::format(R"({{"ph":"C","name":{},"pid":{},"args":{{"value":{:.4g}}},"ts":)",
                      json_string(counter.name), pid(), value));
      put_microseconds(ns);
      put("}");
    }
  }

  void describe(const char* what, std::size_t tid, const char* key, const std::string& value) {
    start_event();
    put(fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"{}":{}}}}})", what, pid(),
                    tid, key, value));
  }

  void add(const Event& event) {
    switch (event.kind) {
      case EventKind::begin:
        return open_.push_back(event.ns);
      case EventKind::end:
        return put_slice(event);
      case EventKind::send:
      case EventKind::receive:
        return put_message(event);
      case EventKind::launch:
      case EventKind::arrival:
        return put_launch(event);
      default:
        return;
    }
  }

  /// The slices and arrows are for viewers. Sonde reads these lists, which have every event whole.
  void list(const Event& event) {
    analysis::stored::encode(event, std::exchange(listed_ns_, event.ns), [&](std::uint64_t value) {
      const fmt::format_int digits(value);
      list_.append(digits.data(), digits.data() + digits.size());
      list_.push_back(' ');
    });
    if (list_.size() >= list_bytes) put_list();
  }

  void put_list() {
    if (list_.size() == 0) return;
    start_event();
    put(fmt::format(R"({{"ph":"M","name":"sonde_events",{},"args":{{"track":{},"events":"{}"}}}})",
                    place_, tid_ - first_tid_, std::string_view(list_.data(), list_.size() - 1)));
    list_.clear();
    listed_ns_ = 0;
  }

  void put_slice(const Event& end) {
    const Name& name = names_.at(end.frame);
    start_event();
    fmt::format_to(std::back_inserter(text_),
                   FMT_COMPILE(R"({{"ph":"X","name":{},"cat":"{}",{},"ts":)"), name.quoted,
                   is_gpu_ ? "gpu" : name.category.c_str(), place_);
    put_microseconds(open_.back() + delay_ns_);
    put(R"(,"dur":)");
    put_microseconds(end.ns - open_.back());
    open_.pop_back();
    if (is_gpu_) free_from_ns_ = end.ns + std::exchange(delay_ns_, 0);
    if (const auto listed = messages_.find(open_.size()); listed != messages_.end()) {
      put(R"(,"args":{"messages":[)" + listed->second + "]}");
      messages_.erase(listed);
    } else if (!name.full_kernel.empty()) {
      put(R"(,"args":{"kernel":)" + name.full_kernel + '}');
    }
    put("}");
  }

  void put_message(const Event& event) {
    if (open_.empty()) return;
    const bool is_send = event.kind == EventKind::send;
    std::string& listed = messages_[open_.size() - 1];
    listed += fmt::format(R"({}{{"{}":{},"tag":{},"bytes":{}}})", listed.empty() ? "" : ",",
                          is_send ? "to" : "from", event.peer, event.tag, event.bytes);
    if (event.link == 0) return;
    const ArrowEnd end = arrow_end(event);
    if (is_send) put_arrow(end, true, "message");
    if (const auto head = is_send ? order_.sent(end) : order_.received(end)) put_receipt(*head);
  }

  /// Perfetto points an arrow at whichever of its two slices starts later, and a receive that waits
  /// starts before its send. So the arrow ends on an instant, at which the message was received.
  void put_receipt(const ArrowEnd& head) {
    start_event();
    put(fmt::format(
        R"({{"ph":"i","s":"t","name":"received","cat":"message","pid":{},"tid":{},"ts":)", head.pid,
        head.tid));
    put_microseconds(head.ns);
    put("}");
    put_arrow(head, false, "message");
  }

  /// A GPU's clock can put work before its launch. Such work is drawn just after the launch, with
  /// its true length, and pushes back what follows on its track as far as it must.
  void put_launch(const Event& event) {
    if (open_.empty()) return;
    ArrowEnd end = arrow_end(event);
    const bool is_start = event.kind == EventKind::launch;
    if (is_start) {
      order_.launched(end);
    } else {
      const std::int64_t begin = open_.back();
      delay_ns_ = std::max({begin, free_from_ns_, order_.earliest_start(end.id)}) - begin;
      end.ns += delay_ns_;
    }
    put_arrow(end, is_start, "launch");
  }

  /// An arrow's end belongs to the slice around it, so it must not lie on that slice's edge.
  [[nodiscard]] ArrowEnd arrow_end(const Event& event) const {
    return {analysis::arrow_id(event, rank_), std::max(event.ns, open_.back() + 1), tid_, pid()};
  }

  void put_arrow(const ArrowEnd& end, bool is_start, std::string_view name) {
    start_event();
    // Perfetto reads an id as a hexadecimal number.
    put(fmt::format(R"({{"ph":{},"name":"{}","cat":"{}","id":"{:#x}","pid":{},"tid":{},"ts":)",
                    is_start ? R"("s")" : R"("f","bp":"e")", name, name, end.id, end.pid, end.tid));
    put_microseconds(end.ns);
    put("}");
  }

  void hand_over(bool is_last) {
    const std::string_view text(text_.data(), text_.size());
    write_(gzip_ ? std::string_view(gzip_->compress(text, is_last)) : text);
    text_.clear();
  }

  ByteSink write_;
  std::optional<Gzip> gzip_;
  fmt::memory_buffer text_;
  fmt::memory_buffer list_;
  std::int64_t listed_ns_ = 0;  ///< the time of the last event in `list_`
  bool is_first_ = true;
  int rank_ = 0;
  std::vector<Name> names_;
  std::vector<model::Track> tracks_;
  std::size_t first_tid_ = 0;
  std::size_t next_tid_ = 10'000'001;
  std::size_t tid_ = 0;
  std::string place_;  ///< the pid and tid of the current track
  bool is_gpu_ = false;
  std::vector<std::int64_t> open_;               ///< when each open slice began
  std::map<std::size_t, std::string> messages_;  ///< of the open slices, by depth
  ArrowOrder order_;
  std::int64_t delay_ns_ = 0;      ///< by which the open GPU slice is drawn later than it was timed
  std::int64_t free_from_ns_ = 0;  ///< where the last slice of this GPU track was drawn to end
};

}  // namespace

std::unique_ptr<model::TraceSink> chrome_trace(ByteSink write, bool compress) {
  return std::make_unique<ChromeTrace>(std::move(write), compress);
}

}  // namespace sonde::output
