// What the core does for a source of GPU activity, of any vendor. See Recorder::gpu().
#pragma once

#include "core/paths.hpp"

namespace sonde::core {

struct Node;

/// A kernel, copy or memset, for the trace.
struct GpuSlice {
  std::uint32_t device;
  std::uint32_t stream;
  model::Frame frame;
  std::uint64_t launch;
  std::int64_t begin_ns;  ///< by CLOCK_REALTIME
  std::int64_t end_ns;
};

/// A long visit to a row that launched nothing, in nanoseconds before the launch that followed.
struct LongHostVisit {
  PathId path;
  std::uint64_t began_ns;
  std::uint64_t ended_ns;
};

/// Any thread may call each function.
class GpuRecorder {
 public:
  /// The GPU's driver is starting, and has loaded the source as `sonde run` told it to.
  virtual void driver_starts() noexcept = 0;
  /// The program has begun to use the GPU with this PCI bus id.
  virtual void uses(const std::string& bus_id) noexcept = 0;
  /// How many launches of each kernel in each region are read with hardware counters.
  virtual std::uint64_t counted_launches() noexcept = 0;
  /// This thread's long visits between its last launch and `launch`, a row that it has open.
  virtual std::vector<LongHostVisit> take_long_visits(const Node* launch) = 0;
  /// The calling thread must have the row of the launch open.
  virtual void trace_launch(std::uint64_t launch) noexcept = 0;
  virtual void trace_work(const GpuSlice& slice) noexcept = 0;
  virtual void set_memory_in_use(std::uint64_t bytes) noexcept = 0;

 protected:
  ~GpuRecorder() = default;
};

}  // namespace sonde::core
