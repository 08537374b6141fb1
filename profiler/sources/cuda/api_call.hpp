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
    waits_for_event,
    queries_stream,
    records_event,
    orders_stream,  ///< after an event
  };

  std::string name;  ///< as written in programs; empty for a call that is not followed
  bool launches_work = false;
  bool starts_kernels = false;
  bool is_kernel_of_driver = false;  ///< the driver's launch of one kernel
  bool has_many_records = false;
  bool destroys_context = false;
  bool may_destroy_context = false;  ///< also true of calls that release a context
  bool begins_capture = false;
  bool ends_capture = false;
  bool has_stream_per_thread = false;  ///< as its default stream
  Effect effect = Effect::none;
};

using Effect = ApiCall::Effect;

inline Effect effect_of(std::string_view verb) {
  if (verb.starts_with("Launch") && verb != "LaunchHostFunc") return Effect::launches_kernels;
  if (verb.starts_with("Memcpy") || verb.starts_with("Memset")) return Effect::moves_memory;
  if (verb.starts_with("MemAlloc") || verb.starts_with("MemFree") || verb == "MemCreate" ||
      verb == "MemRelease" || verb == "MemRetainAllocationHandle" || verb == "MemMap" ||
      verb == "MemUnmap")
    return Effect::holds_memory;
  if (verb.starts_with("MemPrefetch")) return Effect::prefetches;
  if (verb.starts_with("GraphInstantiate")) return Effect::instantiates_graph;
  if (verb == "GraphLaunch") return Effect::launches_graph;
  if (verb == "GraphNodeSetEnabled") return Effect::switches_node;
  if (verb == "GraphExecDestroy") return Effect::destroys_graph;
  if (verb == "StreamSynchronize") return Effect::waits_for_stream;
  if (verb == "StreamQuery") return Effect::queries_stream;
  if (verb == "EventSynchronize" || verb == "EventQuery") return Effect::waits_for_event;
  if (verb.starts_with("EventRecord")) return Effect::records_event;
  if (verb == "StreamWaitEvent") return Effect::orders_stream;
  return verb == "CtxSynchronize" ? Effect::waits_for_context : Effect::none;
}

/// From CUPTI's name, such as `cudaMemcpy_ptds_v7000`. Followed are all runtime calls but the ones
/// that only the compiler makes, and the driver calls that have any of the properties above or
/// can take long.
inline ApiCall describe_call(std::string_view cupti_name) {
  if (cupti_name.starts_with("__cudaLaunchKernel")) cupti_name.remove_prefix(2);  // <<<...>>>
  if (!cupti_name.starts_with("cu")) return {};
  const std::string_view name = cupti_name.substr(0, cupti_name.find('_'));
  const bool is_runtime = name.starts_with("cuda");
  const std::string_view verb = name.substr(is_runtime ? 4 : 2);

  ApiCall call;
  const Effect effect = effect_of(verb);
  if (!is_runtime) call.effect = effect;
  call.starts_kernels = effect == Effect::launches_kernels || effect == Effect::launches_graph;
  call.launches_work = call.starts_kernels || effect == Effect::moves_memory;
  call.has_many_records = verb == "GraphLaunch" || verb.find("Batch") != verb.npos ||
                          verb.find("Peer") != verb.npos || verb.ends_with("MultiDevice");
  call.is_kernel_of_driver = !is_runtime && (verb == "LaunchKernel" || verb == "LaunchKernelEx" ||
                                             verb == "LaunchCooperativeKernel");
  call.destroys_context = verb == "DeviceReset" || verb == "ThreadExit" || verb == "CtxDestroy" ||
                          verb == "DevicePrimaryCtxReset";
  call.may_destroy_context = call.destroys_context || verb == "DevicePrimaryCtxRelease" ||
                             verb == "CtxDetach" || verb == "GreenCtxDestroy";
  call.begins_capture = verb.starts_with("StreamBeginCapture");
  call.ends_capture = verb == "StreamEndCapture";
  call.has_stream_per_thread = cupti_name.find("_pt") != cupti_name.npos;
  const bool takes_long = verb.ends_with("Synchronize") || verb.starts_with("ModuleLoad") ||
                          verb == "CtxCreate" || verb == "MemHostAlloc" ||
                          verb == "MemHostRegister";
  if (is_runtime || effect != Effect::none || call.may_destroy_context || call.begins_capture ||
      call.ends_capture || takes_long) {
    call.name = name;
  }
  return call;
}

}  // namespace sonde::cuda
