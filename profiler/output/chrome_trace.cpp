#include "output/chrome_trace.hpp"

#include <fmt/compile.h>

#include <utility>

#include "model/names.hpp"
#include "output/gzip.hpp"
#include "output/json_text.hpp"

namespace sonde::output {
namespace {

using model::Event;
using model::EventKind;

constexpr std::size_t piece_bytes = std::size_t{1} << 18U;

const char* category_of(model::RowKind kind) {
  namespace need = model::need;
  const model::Needs source = model::source_of(kind);
  if (source == need::cuda) return "cuda";
  if (source == need::mpi) return "mpi";
  if (source == need::openmp) return "openmp";
  return source == need::kokkos ? "kokkos" : "region";
}

class ChromeTrace final : public model::TraceSink {
 public:
  ChromeTrace(ByteSink write, bool compress) : write_(std::move(write)) {
    if (compress) gzip_.emplace();
    put(R"({"displayTimeUnit":"ns","traceEvents":[)");
  }

  void begin_rank(const model::TraceHeader& header) override {
    rank_ = header.rank;
    names_.clear();
    for (const model::SliceName& name : header.names) {
      names_.push_back({json_string(name.name), category_of(name.kind)});
    }
    describe("process_name", 0, "name",
             json_string(fmt::format("rank {} on {}", rank_, header.host)));
    describe("process_sort_index", 0, "sort_index", std::to_string(rank_));
    tracks_ = header.tracks;
    first_tid_ = next_tid_;
    for (const model::Track& track : tracks_)
      describe("thread_name", next_tid_++, "name", json_string(track.name));
  }

  void add(std::size_t track, std::span<const Event> events) override {
    place_ = fmt::format(R"("pid":{},"tid":{})", pid(), first_tid_ + track);
    is_gpu_ = tracks_.at(track).is_gpu;
    for (const Event& event : events) {
      add(event);
      if (text_.size() >= piece_bytes) hand_over(false);
    }
  }

  void finish(const model::Metadata& metadata, const std::vector<std::string>& notes) override {
    put(fmt::format("\n],\"format\":\"sonde-trace\",\"version\":{},\"notes\":[",
                    model::names::trace_version));
    for (const std::string& note : notes)
      put((&note == notes.data() ? "" : ",") + json_string(note));
    put(R"(],"otherData":{)");
    const char* comma = "";
    for (const auto& [key, value] : metadata)
      put(std::exchange(comma, ",") + json_string(key) + ":" + json_string(value));
    put("}}\n");
    hand_over(true);
  }

 private:
  struct Name {
    std::string quoted;
    std::string_view category;
  };

  /// Perfetto takes 0 for the idle task, and a thread for the main one of a process of its number.
  [[nodiscard]] int pid() const { return rank_ + 1; }

  void put(std::string_view text) { text_.append(text); }
  void start_event() { put(std::exchange(is_first_, false) ? "\n" : ",\n"); }

  void put_microseconds(std::int64_t ns) {
    put({fmt::format_int(ns / 1000).c_str()});
    const auto digit = [&](int unit) { return static_cast<char>('0' + ns / unit % 10); };
    const std::array<char, 4> fraction{'.', digit(100), digit(10), digit(1)};
    text_.append(fraction);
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
        return put_arrow(event, event.kind == EventKind::launch, "launch",
                         fmt::format("{}:{}", rank_, event.link));
    }
  }

  void put_slice(const Event& end) {
    const Name& name = names_.at(end.name);
    start_event();
    fmt::format_to(std::back_inserter(text_),
                   FMT_COMPILE(R"({{"ph":"X","name":{},"cat":"{}",{},"ts":)"), name.quoted,
                   is_gpu_ ? "gpu" : name.category, place_);
    put_microseconds(open_.back());
    put(R"(,"dur":)");
    put_microseconds(end.ns - open_.back());
    open_.pop_back();
    if (const auto listed = messages_.find(open_.size()); listed != messages_.end()) {
      put(R"(,"args":{"messages":[)" + listed->second + "]}");
      messages_.erase(listed);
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
    put_arrow(event, is_send, "message",
              fmt::format("{}>{}:{}:{}", is_send ? rank_ : event.peer, is_send ? event.peer : rank_,
                          event.tag, event.link));
  }

  /// An arrow's end belongs to the slice around it, so it must not lie on that slice's edge.
  void put_arrow(const Event& event, bool is_start, std::string_view name, const std::string& id) {
    if (open_.empty()) return;
    start_event();
    // Perfetto reads an id as a hexadecimal number.
    put(fmt::format(R"({{"ph":{},"name":"{}","cat":"{}","id":"{:#x}",{},"ts":)",
                    is_start ? R"("s")" : R"("f","bp":"e")", name, name,
                    std::hash<std::string>{}(id), place_));
    put_microseconds(std::max(event.ns, open_.back() + 1));
    put("}");
  }

  void hand_over(bool is_last) {
    const std::string_view text(text_.data(), text_.size());
    if (gzip_) {
      write_(gzip_->compress(text, is_last));
    } else {
      write_(text);
    }
    text_.clear();
  }

  ByteSink write_;
  std::optional<Gzip> gzip_;
  fmt::memory_buffer text_;
  bool is_first_ = true;
  int rank_ = 0;
  std::vector<Name> names_;
  std::vector<model::Track> tracks_;
  std::size_t first_tid_ = 0;
  std::size_t next_tid_ = 10'000'001;
  std::string place_;  ///< the pid and tid of the current track
  bool is_gpu_ = false;
  std::vector<std::int64_t> open_;               ///< when each open slice began
  std::map<std::size_t, std::string> messages_;  ///< of the open slices, by depth
};

}  // namespace

std::unique_ptr<model::TraceSink> chrome_trace(ByteSink write, bool compress) {
  return std::make_unique<ChromeTrace>(std::move(write), compress);
}

}  // namespace sonde::output
