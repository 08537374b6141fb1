// A reading of the GPU's counters, as points on the counter tracks of a trace.
#pragma once

#include <cmath>
#include <tuple>

#include "core/recorder.hpp"
#include "sources/gpu/counter_join.hpp"

namespace sonde::gpu {

inline void trace_counters(const Reading& reading, std::uint32_t device) {
  using namespace model::inside;
  constexpr auto tracks = std::to_array<std::tuple<const char*, Counter, double>>(
      {{"DRAM read GB/s", dram_read_bytes, 1},
       {"DRAM write GB/s", dram_written_bytes, 1},
       {"L2 GB/s", l2_bytes, 1},
       {"fp32 %", fp32_ns, 100},
       {"fp64 %", fp64_ns, 100},
       {"tensor %", tensor_ns, 100},
       {"load/store %", load_store_ns, 100},
       {"occupancy %", warps_ns, 100}});
  const auto ns = static_cast<double>(reading.end_ns - reading.start_ns);
  for (const auto& [name, counter, scale] : tracks) {
    if (std::isnan(reading.counters[counter])) continue;
    core::recorder().gpu().trace_counter(device, name, static_cast<std::int64_t>(reading.start_ns),
                                         scale * reading.counters[counter] / ns);
  }
}

}  // namespace sonde::gpu
