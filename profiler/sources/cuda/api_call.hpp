// What a CUDA API call means to the profiler, read from its name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sonde::cuda {

struct ApiCall {
  /// What more a driver call does. The runtime has each effect through the driver.
  enum class Effect : std::uint8_t {
    none,
    launches_kernels,
    moves_memory,  ///< a copy or a memset
    holds_memory,  ///< it may allocate, map or free on a GPU
    prefetches,
    instantiates_graph,
    launches_graph,
    switches_node,
    destroys_graph,
    waits_for_stream,
    waits_for_context,
  };

  std::string name;  ///< as written in programs; empty for a call that is not followed
  bool launches_work = false;
  bool is_kernel_of_driver = false;  ///< the driver's launch of one kernel
  bool has_many_records = false;
  bool destroys_context = false;
  bool may_destroy_context = false;  ///< also true of calls that release a context
  bool begins_capture = false;
  bool ends_capture = false;
  bool has_stream_per_thread = false;  ///< as its default stream
  Effect effect = Effect::none;
};

/// From CUPTI's name, such as `cudaMemcpy_ptds_v7000`. Followed are all runtime calls but the ones
/// that only the compiler makes, and the driver calls that have any of the properties above or
/// can take long.
ApiCall describe_call(std::string_view cupti_name);

}  // namespace sonde::cuda
