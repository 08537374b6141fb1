// What a CUDA API call means to the profiler, read from its name.
#pragma once

#include <string>
#include <string_view>

namespace sonde::cuda {

struct ApiCall {
  std::string name;  ///< as written in programs; empty for a call that is not followed
  bool launches_work = false;
  bool is_kernel_of_driver = false;  ///< the driver's launch of one kernel
  bool has_many_records = false;
  bool destroys_context = false;
  bool begins_capture = false;
  bool ends_capture = false;
  bool holds_memory = false;  ///< a driver call that may allocate or free on a GPU
};

/// From CUPTI's name, such as `cudaMemcpy_ptds_v7000`. Followed are all runtime calls but those
/// that only the compiler makes, and the driver calls that have any of the properties above or
/// can take long.
ApiCall describe_call(std::string_view cupti_name);

}  // namespace sonde::cuda
