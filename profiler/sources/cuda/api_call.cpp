#include "sources/cuda/api_call.hpp"

namespace sonde::cuda {

ApiCall describe_call(std::string_view cupti_name) {
  if (cupti_name.starts_with("__cudaLaunchKernel")) cupti_name.remove_prefix(2);  // <<<...>>>
  if (!cupti_name.starts_with("cu")) return {};
  const std::string_view name = cupti_name.substr(0, cupti_name.find('_'));
  const bool is_runtime = name.starts_with("cuda");
  const std::string_view verb = name.substr(is_runtime ? 4 : 2);

  ApiCall call;
  const bool moves_memory = verb.starts_with("Memcpy") || verb.starts_with("Memset");
  call.launches_work = moves_memory || verb == "GraphLaunch" ||
                       (verb.starts_with("Launch") && verb != "LaunchHostFunc");
  call.has_many_records = verb == "GraphLaunch" || verb.find("Batch") != verb.npos ||
                          verb.find("Peer") != verb.npos || verb.ends_with("MultiDevice");
  call.is_kernel_of_driver = !is_runtime && (verb == "LaunchKernel" || verb == "LaunchKernelEx" ||
                                             verb == "LaunchCooperativeKernel");
  call.destroys_context = verb == "DeviceReset" || verb == "ThreadExit" || verb == "CtxDestroy" ||
                          verb == "DevicePrimaryCtxReset";
  call.begins_capture = verb.starts_with("StreamBeginCapture");
  call.ends_capture = verb == "StreamEndCapture";
  call.holds_memory = !is_runtime && (verb.starts_with("MemAlloc") || verb.starts_with("MemFree") ||
                                      verb == "MemCreate" || verb == "MemRelease");
  const bool takes_long = verb.ends_with("Synchronize") || verb.starts_with("ModuleLoad") ||
                          verb.starts_with("GraphInstantiate") || verb == "CtxCreate" ||
                          verb == "MemHostAlloc" || verb == "MemHostRegister";
  if (is_runtime || call.launches_work || call.destroys_context || call.begins_capture ||
      call.ends_capture || call.holds_memory || takes_long) {
    call.name = name;
  }
  return call;
}

}  // namespace sonde::cuda
