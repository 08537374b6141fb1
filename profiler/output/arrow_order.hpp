// Keeps the head of every arrow of a trace after its tail. The two ends are timed by different
// clocks, those of two ranks or of a host and its GPU, and Perfetto drops an arrow whose head comes
// first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace sonde::output {

struct ArrowEnd {
  std::uint64_t id = 0;  ///< the same at both ends
  std::int64_t ns = 0;
  std::size_t tid = 0;
  int pid = 0;
  // Of the head of a message:
  std::int32_t peer = 0;
  std::int32_t tag = 0;
  std::uint64_t bytes = 0;
};

/// Memory is bounded: ends that find no room keep the times that they came with.
class ArrowOrder {
 public:
  static constexpr std::size_t most_ends = 250'000;
  /// A message that arrives earlier than this before it is sent was paired with the wrong send.
  static constexpr std::int64_t most_skew_ns = 1'000'000;

  // The two ends of a message come in either order. Each returns the head once it can be written.
  std::optional<ArrowEnd> sent(const ArrowEnd& tail) {
    if (const auto head = heads_.extract(tail.id)) return after(tail.ns, head.mapped());
    if (has_room()) tails_.emplace(tail.id, tail.ns);
    return std::nullopt;
  }

  std::optional<ArrowEnd> received(const ArrowEnd& head) {
    if (const auto tail = tails_.extract(head.id)) return after(tail.mapped(), head);
    if (has_room() && heads_.emplace(head.id, head).second) return std::nullopt;
    return head;
  }

  /// The heads that are still held back, since no tail has come, in the order of their times.
  [[nodiscard]] std::vector<ArrowEnd> unpaired_heads() const {
    std::vector<ArrowEnd> heads;
    heads.reserve(heads_.size());
    for (const auto& [id, head] : heads_) heads.push_back(head);
    std::ranges::sort(heads, {}, [](const ArrowEnd& head) { return std::tuple(head.ns, head.id); });
    return heads;
  }

  /// Adds one on the messages whose heads were too early to be moved.
  [[nodiscard]] std::vector<std::string> with_own_note(std::vector<std::string> notes) const {
    if (impossible_ > 0) {
      notes.push_back("Arrows that end long before they begin, and that Perfetto leaves out: " +
                      std::to_string(impossible_) + '.');
    }
    return notes;
  }

  /// A rank's launches come before its GPU work. One launch, of a graph, may have many heads.
  void launched(const ArrowEnd& tail) {
    if (launches_.size() < most_ends) launches_.emplace(tail.id, tail.ns);
  }

  [[nodiscard]] std::int64_t earliest_start(std::uint64_t launch) const {
    const auto found = launches_.find(launch);
    return found == launches_.end() ? 0 : found->second + 1;
  }

  void forget_launches() { launches_.clear(); }

 private:
  ArrowEnd after(std::int64_t tail_ns, ArrowEnd head) {
    if (tail_ns - head.ns > most_skew_ns) {
      ++impossible_;
    } else {
      head.ns = std::max(head.ns, tail_ns + 1);
    }
    return head;
  }

  [[nodiscard]] bool has_room() const { return tails_.size() + heads_.size() < most_ends; }

  std::unordered_map<std::uint64_t, std::int64_t> tails_;
  std::unordered_map<std::uint64_t, ArrowEnd> heads_;
  std::unordered_map<std::uint64_t, std::int64_t> launches_;
  std::uint64_t impossible_ = 0;
};

}  // namespace sonde::output
