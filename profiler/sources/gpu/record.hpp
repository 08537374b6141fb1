// The GPU's work as plain values, into which a vendor decodes the records of its tracing library.
#pragma once

#include <bitset>
#include <cmath>

#include "core/launch_labels.hpp"
#include "model/frame.hpp"
#include "model/launch_metrics.hpp"

namespace sonde::gpu {

/// The number of an API call, which the records of the call's GPU work carry. A later call has a
/// greater number, and no call has 0.
using CorrelationId = std::uint64_t;

using Kind = model::FrameKind;  ///< kernel, copy or memset
using model::Direction;
namespace launch = model::launch;

/// One sort of GPU work.
struct Activity {
  Kind kind = Kind::kernel;
  std::string kernel;  ///< the mangled name
  Direction direction = Direction::none;
  bool pageable = false;  ///< one end of the copy is pageable host memory
  core::LabelId label = core::no_label;

  auto operator<=>(const Activity&) const = default;
};

/// How a kernel was launched, and what it took of a multiprocessor.
struct Shape {
  Shape() { figures.fill(std::nan("")); }

  std::array<double, launch::figure_count> figures;  ///< NaN where unknown
  std::bitset<launch::limit_names.size()> limits;    ///< of the occupancy
};

/// One kernel, copy or memset. Its times are by CLOCK_REALTIME.
struct Record {
  Activity activity;
  CorrelationId id = 0;        ///< 0 for work in a conditional node of a graph
  CorrelationId other_id = 0;  ///< copies name both the runtime's call and the driver's
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t count = 1;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  std::uint64_t narrow_blocks = 0;  ///< of a kernel that has too few blocks to fill the GPU
  std::uint32_t context = 0;
  std::uint32_t graph = 0;  ///< the executable graph that the work is part of
  launch::Memory memory = launch::Memory::unknown;  ///< of a copy
  Shape shape{};

  [[nodiscard]] bool has_times() const { return start_ns != 0 && end_ns >= start_ns; }
  [[nodiscard]] std::uint64_t ns() const { return has_times() ? end_ns - start_ns : 0; }
};

/// What hardware counters read of a kernel.
struct KernelCounts {
  std::uint64_t ns = 0;
  std::uint64_t dram_bytes = 0;
  std::uint64_t fp32_flops = 0;
  std::uint64_t fp64_flops = 0;

  bool operator==(const KernelCounts&) const = default;
};

/// The sums of one activity on one path.
struct Totals {
  std::uint64_t count = 0;
  std::uint64_t ns = 0;
  std::uint64_t bytes = 0;
  std::uint64_t untimed = 0;         ///< the part of `count` that adds nothing to `ns`
  std::uint64_t idle_before_ns = 0;  ///< the GPU waited for the work, and no region explains why
  std::uint64_t overlap_ns = 0;      ///< a kernel and a copy ran at once, and this work began later
  std::uint64_t narrow = 0;          ///< kernels with too few blocks, and no kernel beside them
  std::uint64_t narrow_ns = 0;
  std::uint64_t narrow_blocks = 0;
  std::uint64_t counted = 0;  ///< kernels that were read with hardware counters
  KernelCounts counts{};

  bool operator==(const Totals&) const = default;
};

}  // namespace sonde::gpu
