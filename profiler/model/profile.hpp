// What was measured, as plain values. Times are nanoseconds.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/needs.hpp"

namespace sonde::model {

enum class RowKind : std::uint8_t {
  region,
  loop,
  cuda_api,
  mpi,
  openmp,  ///< a parallel region
  openmp_task,
  openmp_wait,
  kokkos,
};

/// The source that makes rows of this kind; none for the program's own regions.
constexpr Needs source_of(RowKind kind) {
  constexpr std::array<Needs, 8> sources{
      0, 0, need::cuda, need::mpi, need::openmp, need::openmp, need::openmp, need::kokkos};
  return sources[static_cast<std::size_t>(kind)];
}

/// The least and the most of some values; empty until there is one.
struct Range {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most = 0;

  [[nodiscard]] bool empty() const { return least > most; }
  void merge(const Range& other) {
    least = std::min(least, other.least);
    most = std::max(most, other.most);
  }
  bool operator==(const Range&) const = default;
};

/// What a row can do with bytes: three uses of MPI, three of Kokkos, and two of MPI-IO.
enum class Use : std::uint8_t {
  sent,
  received,
  collective,
  copied,
  allocated,
  freed,
  read,
  written,
};
constexpr std::size_t use_count = 8;

struct Amounts {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  Range sizes;

  Amounts& operator+=(const Amounts& other) {
    count += other.count;
    bytes += other.bytes;
    sizes.merge(other.sizes);
    return *this;
  }
  bool operator==(const Amounts&) const = default;
};

/// Sums that few rows have. The first three are declared by the program.
enum class Tally : std::uint8_t {
  bytes,
  fp32_flops,
  fp64_flops,
  context_ns,   ///< in calls during which a CUDA context was created
  module_ns,    ///< in other calls during which GPU code was loaded
  gpu_idle_ns,  ///< during which the GPU had nothing to do, between two launches
  gpu_joules,
};
constexpr std::size_t tally_count = 7;
using Tallies = std::map<Tally, double>;

/// Messages from one world rank to another.
using Traffic = std::map<std::pair<int, int>, Amounts>;

/// The most bytes in use, indexed by `host_memory` and `gpu_memory`; 0 if none were seen.
using Peaks = std::array<std::uint64_t, 2>;
constexpr std::size_t host_memory = 0;
constexpr std::size_t gpu_memory = 1;

inline void raise_to(Peaks& peaks, const Peaks& other) {
  for (const std::size_t memory : {host_memory, gpu_memory}) {
    peaks[memory] = std::max(peaks[memory], other[memory]);
  }
}

/// Iterations of a loop that followed one another.
struct Block {
  std::uint64_t iterations = 0;
  std::uint64_t ns = 0;

  bool operator==(const Block&) const = default;
};

struct Frame {
  std::string function;  ///< empty if the module has no symbol for it
  std::string module;

  auto operator<=>(const Frame&) const = default;
};

/// Where a thread was found by the sampler.
struct Stack {
  std::uint32_t thread = 0;           ///< in the order of their ids; the main thread is 0
  std::vector<std::uint32_t> frames;  ///< indices of Profile::frames, the innermost first

  auto operator<=>(const Stack&) const = default;
};

struct Samples {
  std::uint64_t count = 0;
  std::uint64_t ns = 0;  ///< the CPU time that they stand for

  Samples& operator+=(const Samples& other) {
    count += other.count;
    ns += other.ns;
    return *this;
  }
  bool operator==(const Samples&) const = default;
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

  // If Caveats::knows_gpu_gaps:
  std::uint64_t idle_before_ns = 0;  ///< the GPU waited for them, and no region accounts for it
  std::uint64_t overlap_ns = 0;      ///< a kernel and a copy ran at once, and this began later
  // Kernels with fewer blocks than the GPU has multiprocessors, and none beside them:
  std::uint64_t narrow = 0;
  std::uint64_t narrow_ns = 0;
  std::uint64_t narrow_blocks = 0;
  // Kernels that were read with hardware counters:
  std::uint64_t counted = 0;
  std::uint64_t counted_ns = 0;
  std::uint64_t dram_bytes = 0;
  std::uint64_t fp32_flops = 0;
  std::uint64_t fp64_flops = 0;

  /// The members after `untimed`.
  static constexpr auto details() {
    using T = GpuTotals;
    return std::array{&T::idle_before_ns, &T::overlap_ns, &T::narrow,     &T::narrow_ns,
                      &T::narrow_blocks,  &T::counted,    &T::counted_ns, &T::dram_bytes,
                      &T::fp32_flops,     &T::fp64_flops};
  }

  GpuTotals& operator+=(const GpuTotals& other) {
    for (const auto member : details()) this->*member += other.*member;
    count += other.count;
    ns += other.ns;
    bytes += other.bytes;
    untimed += other.untimed;
    return *this;
  }
  bool operator==(const GpuTotals&) const = default;
};

using GpuWork = std::map<GpuActivity, GpuTotals>;

template <class Key, class Value>
void add_to(std::map<Key, Value>& sum, const std::map<Key, Value>& more) {
  for (const auto& [key, value] : more) sum[key] += value;
}

/// One path of nested regions, over all threads. Host times include the rows below.
struct Row {
  std::string name;
  RowKind kind = RowKind::region;
  std::size_t parent = 0;
  std::map<std::uint32_t, std::uint64_t> ns_by_thread;  ///< the main thread is 0
  std::uint64_t visits = 0;
  std::uint64_t iterations = 0;
  Range visit_ns;
  bool left_open = false;                    ///< closed by the end of its thread or of the process
  GpuWork gpu;                               ///< launched by this row itself
  std::optional<std::uint64_t> gpu_busy_ns;  ///< union of the GPU work at or below; if known
  std::map<Use, Amounts> uses;               ///< by this row itself, as are the next three
  Tallies tallies;
  std::map<Stack, Samples> samples;
  Peaks peaks{};
  std::vector<Block> blocks;  ///< of a loop, on the first thread that ran it

  /// The longest that one thread spent here.
  [[nodiscard]] std::uint64_t wall_ns() const {
    std::uint64_t longest = 0;
    for (const auto& [thread, ns] : ns_by_thread) longest = std::max(longest, ns);
    return longest;
  }

  [[nodiscard]] double tally(Tally which) const {
    return tallies.contains(which) ? tallies.at(which) : 0;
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

/// Something that happened and is missing from the figures.
struct Omission {
  Needs source = 0;  ///< only reports that need this source mention it; with 0, all do
  std::string what;  ///< reads well before a colon and an amount: "Launches without a record"

  auto operator<=>(const Omission&) const = default;
};

/// How much of each. The amounts of several ranks add up.
using Omissions = std::map<Omission, double>;

/// What a reader must know before trusting the figures.
struct Caveats {
  GpuState gpu_state = GpuState::not_requested;
  std::string gpu_problem;  ///< why the GPU figures are unavailable
  GpuLosses gpu_losses;
  std::uint64_t mismatched_ends = 0;
  std::string first_mismatch;
  std::map<Needs, std::string> unmeasured;  ///< other sources that were needed, and why not
  std::uint64_t dropped_samples = 0;
  bool knows_gpu_gaps = false;  ///< when the GPU was idle, and what ran at once
  Omissions omissions{};

  bool operator==(const Caveats&) const = default;
};

/// One process.
struct Profile {
  /// Row 0 is the nameless root, whose wall time is that of the whole measurement. Every other row
  /// comes after its parent, and siblings are in the order first visited.
  std::vector<Row> rows{1};
  int rank = 0;
  int job_size = 1;
  Metadata metadata;
  Caveats caveats;
  Traffic traffic;  ///< what this rank sent, and what it fetched with one-sided calls
  std::vector<Frame> frames;

  bool operator==(const Profile&) const = default;
};

}  // namespace sonde::model
