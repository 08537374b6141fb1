// What was measured, as plain values. Times are nanoseconds.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sonde::model {

enum class RowKind : std::uint8_t { region, loop, cuda_api };

/// The shortest and longest visit; empty until one visit has ended.
struct VisitRange {
  std::uint64_t shortest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t longest = 0;

  [[nodiscard]] bool empty() const { return shortest > longest; }
  void merge(const VisitRange& other) {
    shortest = std::min(shortest, other.shortest);
    longest = std::max(longest, other.longest);
  }
  bool operator==(const VisitRange&) const = default;
};

enum class GpuKind : std::uint8_t { kernel, memcpy, memset };
enum class Direction : std::uint8_t { none, to_device, to_host, on_device, on_host };

/// One sort of GPU work. Kernels have a name; copies have a direction.
struct GpuActivity {
  GpuKind kind = GpuKind::kernel;
  std::string kernel;
  Direction direction = Direction::none;
  bool pageable = false;  ///< one end of the copy is pageable host memory

  auto operator<=>(const GpuActivity&) const = default;
};

struct GpuTotals {
  std::uint64_t count = 0;
  std::uint64_t ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t untimed = 0;  ///< of the count: those that add nothing to `ns`

  GpuTotals& operator+=(const GpuTotals& other) {
    count += other.count;
    ns += other.ns;
    bytes += other.bytes;
    untimed += other.untimed;
    return *this;
  }
  bool operator==(const GpuTotals&) const = default;
};

using GpuWork = std::map<GpuActivity, GpuTotals>;

inline void add_to(GpuWork& sum, const GpuWork& work) {
  for (const auto& [activity, totals] : work) sum[activity] += totals;
}

/// One path of nested regions, over all threads. Host times include the rows below.
struct Row {
  std::string name;
  RowKind kind = RowKind::region;
  std::size_t parent = 0;
  std::map<std::uint32_t, std::uint64_t> ns_by_thread;  ///< the main thread is 0
  std::uint64_t visits = 0;
  std::uint64_t iterations = 0;
  VisitRange visit_ns;
  bool left_open = false;                    ///< closed by the end of its thread or of the process
  GpuWork gpu;                               ///< launched by this row itself
  std::optional<std::uint64_t> gpu_busy_ns;  ///< union of the GPU work at or below; if known

  /// The longest that one thread spent here.
  [[nodiscard]] std::uint64_t wall_ns() const {
    std::uint64_t longest = 0;
    for (const auto& [thread, ns] : ns_by_thread) longest = std::max(longest, ns);
    return longest;
  }

  [[nodiscard]] std::uint64_t thread_ns() const {
    std::uint64_t sum = 0;
    for (const auto& [thread, ns] : ns_by_thread) sum += ns;
    return sum;
  }

  bool operator==(const Row&) const = default;
};

enum class GpuState : std::uint8_t { not_requested, measured, unavailable };

/// GPU records that are missing from the figures, in whole or in part.
struct GpuLosses {
  std::uint64_t dropped = 0;    ///< never delivered
  std::uint64_t invalid = 0;    ///< counted, but with no usable times
  std::uint64_t unmatched = 0;  ///< their launch is unknown

  bool operator==(const GpuLosses&) const = default;
};

using Metadata = std::map<std::string, std::string>;

struct Profile {
  /// Row 0 is the nameless root, whose wall time is that of the whole measurement. Every other row
  /// comes after its parent, and siblings are in the order first visited.
  std::vector<Row> rows{1};
  Metadata metadata;
  GpuState gpu_state = GpuState::not_requested;
  std::string gpu_problem;  ///< why the GPU figures are unavailable
  GpuLosses gpu_losses;
  std::uint64_t mismatched_ends = 0;
  std::string first_mismatch;

  bool operator==(const Profile&) const = default;
};

}  // namespace sonde::model
