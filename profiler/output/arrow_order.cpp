#include "output/arrow_order.hpp"

#include <algorithm>
#include <tuple>

namespace sonde::output {

ArrowEnd ArrowOrder::after(std::int64_t tail_ns, ArrowEnd head) {
  if (tail_ns - head.ns > most_skew_ns) {
    ++impossible_;
  } else {
    head.ns = std::max(head.ns, tail_ns + 1);
  }
  return head;
}

std::optional<ArrowEnd> ArrowOrder::sent(const ArrowEnd& tail) {
  if (const auto head = heads_.extract(tail.id)) return after(tail.ns, head.mapped());
  if (has_room()) tails_.emplace(tail.id, tail.ns);
  return std::nullopt;
}

std::optional<ArrowEnd> ArrowOrder::received(const ArrowEnd& head) {
  if (const auto tail = tails_.extract(head.id)) return after(tail.mapped(), head);
  if (has_room() && heads_.emplace(head.id, head).second) return std::nullopt;
  return head;
}

std::vector<ArrowEnd> ArrowOrder::unpaired_heads() const {
  std::vector<ArrowEnd> heads;
  heads.reserve(heads_.size());
  for (const auto& [id, head] : heads_) heads.push_back(head);
  std::ranges::sort(heads, {}, [](const ArrowEnd& head) { return std::tuple(head.ns, head.id); });
  return heads;
}

void ArrowOrder::launched(const ArrowEnd& tail) {
  if (launches_.size() < most_ends) launches_.emplace(tail.id, tail.ns);
}

std::int64_t ArrowOrder::earliest_start(std::uint64_t launch) const {
  const auto found = launches_.find(launch);
  return found == launches_.end() ? 0 : found->second + 1;
}

}  // namespace sonde::output
