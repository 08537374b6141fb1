#include "input/saved.hpp"

#include <fmt/core.h>

#include <cmath>

#include "input/file.hpp"
#include "input/json.hpp"
#include "model/names.hpp"

namespace sonde::input {
namespace {

std::int64_t nanoseconds(const Field& microseconds) {
  if (microseconds.number() < 0 || microseconds.number() > 1e15)
    microseconds.refuse("this is out of range");
  return std::llround(1000 * microseconds.number());
}

class TraceFile {
 public:
  /// Whether more is to come.
  bool read(std::string_view line) {
    while (line.ends_with('\r') || line.ends_with(',')) line.remove_suffix(1);
    if (line.starts_with("],")) {
      const Document end("{" + std::string(line.substr(2)));
      const std::uint64_t version = end.top()["version"].whole();
      if (version != model::names::trace_version) {
        throw BadFile(fmt::format("it has version {}, and this Sonde reads up to version {}",
                                  version, model::names::trace_version));
      }
      return false;
    }
    read_event(Document(line).top());
    return true;
  }

  analysis::Timeline take() { return builder_.take(); }

 private:
  void read_event(const Field& event) {
    const std::string phase = event["ph"].text();
    if (phase == "M" && event["name"].text() == "thread_name") {
      tracks_[event["tid"].whole()] = builder_.add_track(
          fmt::format("rank {}, {}", event["pid"].whole() - 1, event["args"]["name"].bytes()));
    }
    if (phase != "X") return;
    const auto track = tracks_.find(event["tid"].whole());
    if (track == tracks_.end()) event["tid"].refuse("there is no such track");
    builder_.add({nanoseconds(event["ts"]), nanoseconds(event["dur"]), track->second,
                  builder_.name_index(event["name"].bytes())});
  }

  analysis::TimelineBuilder builder_;
  std::map<std::uint64_t, std::uint32_t> tracks_;
};

}  // namespace

bool is_trace(std::string_view start) { return start.starts_with(R"({"displayTimeUnit")"); }

analysis::Timeline load_timeline(const std::filesystem::path& path) {
  return reading(path, [&] {
    File file(path);
    TraceFile trace;
    std::string_view line;
    file.next_line(line);
    for (std::size_t number = 2; file.next_line(line); ++number) {
      try {
        if (!trace.read(line)) return trace.take();
      } catch (const BadFile& error) {
        throw BadFile(fmt::format("line {}: {}", number, error.what()));
      }
    }
    throw BadFile("it ends before its metadata: the file is cut short");
  });
}

}  // namespace sonde::input
