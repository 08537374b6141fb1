// Gives each of the program's CUDA calls a row, and passes on what the call did. The callbacks run
// on the thread that made the call.
#include <cstdlib>

#include "sources/cuda/allocations.hpp"
#include "sources/cuda/api_call.hpp"
#include "sources/cuda/counters.hpp"
#include "sources/cuda/cubin.hpp"
#include "sources/cuda/graphs.hpp"
#include "sources/cuda/sharing.hpp"
#include "sources/cuda/subscription.hpp"

namespace sonde::cuda {
namespace {

using Effect = ApiCall::Effect;
namespace feature = model::feature;

constexpr const char* child_kernels =
    "Runs of kernels that can launch child kernels, whose GPU time is not measured";
constexpr const char* device_graphs =
    "Runs of kernels that can launch graphs from the device, whose GPU time is not measured";

/// One API call often makes others. Only the outermost has a row, and the rest are charged to it.
struct CallsInProgress {
  int depth = 0;
  core::Node* row = nullptr;
  gpu::CorrelationId first_launch = 0;  ///< of the outermost call
  gpu::CorrelationId last_launch = 0;
  bool is_captured = false;  ///< the call has added a node to a graph, and runs nothing
  std::optional<model::MetricId> start_up;
  int doomed_at_depth = 0;
  gpu::Contexts::Choice doomed;
  CUcontext created = nullptr;
};
constinit thread_local CallsInProgress calls;

/// By callback id. Each entry is written before its callback is followed; then any thread reads it.
using CallTable = std::array<ApiCall, subscription::id_limit>;
CallTable* runtime_calls = nullptr;
CallTable* driver_calls = nullptr;

// The threads that call CUDA add to both counts, and a flush reads them.
std::atomic<std::uint64_t> managed_bytes{0};
std::atomic<std::uint64_t> prefetches{0};

void follow_domain(CUpti_CallbackDomain domain, CallTable& table) {
  for (CUpti_CallbackId id = 1; id < table.size(); ++id) {
    const char* name = nullptr;
    if (cupti().GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
    table[id] = describe_call(name);
    if (!table[id].name.empty()) subscription::follow(domain, id);
  }
}

/// The runtime's codes equal the driver's where it matters here.
CUresult result_of(const CUpti_CallbackData& info) {
  return *static_cast<const CUresult*>(info.functionReturnValue);
}

std::uint32_t id_of(CUcontext context) {
  std::uint32_t id = 0;
  cupti().GetContextId(context, &id);
  return id;
}

std::uint32_t id_of(CUstream stream, const ApiCall& call, const CUpti_CallbackData& info) {
  std::uint32_t id = 0;
  cupti().GetStreamIdEx(info.context, stream, std::uint8_t{call.has_stream_per_thread}, &id);
  return id;
}

/// Whether a copy or a memset has any bytes; nothing for the rarer forms.
std::optional<bool> has_bytes(const ApiCall& call, const CUpti_CallbackData& info) {
  std::string_view name = call.name;
  if (name.ends_with("Async")) name.remove_suffix(5);
  // The calls of each group have their sizes in the same places.
  if (name == "cuMemcpy" || name == "cuMemcpyHtoD" || name == "cuMemcpyDtoH" ||
      name == "cuMemcpyDtoD")
    return arguments_of<cuMemcpy_params>(info).ByteCount > 0;
  if (name == "cuMemcpyPeer") return arguments_of<cuMemcpyPeer_params>(info).ByteCount > 0;
  if (name == "cuMemcpy2D" || name == "cuMemcpy2DUnaligned") {
    const CUDA_MEMCPY2D& copy = *arguments_of<cuMemcpy2D_v2_params>(info).pCopy;
    return copy.WidthInBytes > 0 && copy.Height > 0;
  }
  if (name == "cuMemcpy3D") {
    const CUDA_MEMCPY3D& copy = *arguments_of<cuMemcpy3D_v2_params>(info).pCopy;
    return copy.WidthInBytes > 0 && copy.Height > 0 && copy.Depth > 0;
  }
  if (name.starts_with("cuMemsetD2D")) {
    const auto& area = arguments_of<cuMemsetD2D8_v2_params>(info);
    return area.Width > 0 && area.Height > 0;
  }
  if (name.starts_with("cuMemsetD")) return arguments_of<cuMemsetD8_v2_params>(info).N > 0;
  return std::nullopt;
}

/// The contexts that a call of the driver or of the runtime may destroy.
gpu::Contexts::Choice doomed_by(const ApiCall& call, const CUpti_CallbackData& info) {
  if (call.name == "cuCtxDestroy" || call.name == "cuCtxDetach")
    return {arguments_of<CUcontext>(info)};
  if (call.name.starts_with("cuDevicePrimaryCtx"))
    return {.device = static_cast<unsigned>(arguments_of<CUdevice>(info))};
  return {call.name == "cuGreenCtxDestroy" ? nullptr : info.context};
}

/// The context that cuCtxSynchronize waits for.
CUcontext awaited_by(const CUpti_CallbackData& info) {
  const bool names_one = std::string_view(info.functionName).ends_with("_v2") &&  // since CUDA 13
                         arguments_of<CUcontext>(info) != nullptr;
  return names_one ? arguments_of<CUcontext>(info) : info.context;
}

void note_context(CUcontext context) {
  if (context == nullptr || source->contexts.contains(context)) return;
  std::uint32_t device = 0;
  cupti().GetDeviceId(context, &device);
  source->contexts.add(context, device);
  // Handlers run last in, first out. CUDA has registered its own by now, so Sonde's runs before the
  // contexts go, whenever the reports are written.
  if (!source->has_seen_context.exchange(true)) std::atexit(drain_at_exit);
  source->must_describe_devices = true;  // not now, when the driver may hold its locks
}

/// Asks the driver, which must have started, and adds the GPU to the metadata.
void describe_device(unsigned device) {
  const auto handle = static_cast<CUdevice>(device);
  const auto text_from = [&](const char* function) {
    std::array<char, 256> text{};
    call_driver(function, text.data(), static_cast<int>(text.size() - 1), handle);
    return std::string(text.data());
  };
  const cudaOccDeviceProp properties = properties_of(handle);
  source->shapes.describe(device, properties);
  const int count = properties.numSms;
  if (device < source->multiprocessors.size()) source->multiprocessors[device] = count;
  core::recorder().describe("gpu.name", text_from("cuDeviceGetName"));
  core::recorder().describe("gpu.capability", std::to_string(properties.computeMajor) + '.' +
                                                  std::to_string(properties.computeMinor));
  core::recorder().describe("gpu.multiprocessors", std::to_string(count));
  core::recorder().gpu().uses(text_from("cuDeviceGetPCIBusId"));
}

void note_resource(CUpti_CallbackId event, const CUpti_ResourceData& resource) {
  if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
    calls.is_captured = true;
  } else if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    if (!calls.start_up) calls.start_up = model::MetricId("module_ns");
    const auto* module = static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module == nullptr || module->pCubin == nullptr) return;
    const Cubin cubin = read_cubin({module->pCubin, module->cubinSize});
    samplers::module_loaded({module->pCubin, module->cubinSize});
    managed_bytes += cubin.managed_bytes;
    source->shapes.loaded(cubin);
    source->attribution.hides_work(cubin.parents, child_kernels);
    source->attribution.hides_work(cubin.graph_launchers, device_graphs);
  } else if (event == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    samplers::module_unloading();
  } else if (event == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    calls.created = resource.context;
    calls.start_up = model::MetricId("context_ns");
    note_context(resource.context);
  } else {
    samplers::context_destroyed(resource.context);
    source->contexts.remove(resource.context);
    allocations::forget(resource.context);
  }
}

void note_replay(const ApiCall& call, const CUpti_CallbackData& info, gpu::CorrelationId id) {
  const auto& launch = arguments_of<cuGraphLaunch_params>(info);
  const auto graph = graphs::find(launch.hGraph);
  if (!graph) return source->attribution.replayed_older(id, id_of(launch.hStream, call, info));
  if (!graph->has_conditional || calls.row == nullptr) return;
  source->attribution.replayed(
      {graph->id, id, id_of(info.context), id_of(launch.hStream, call, info), gpu::realtime_ns(),
       graph->begins_with_work},
      core::recorder().path_of(calls.row));
  if (cupti().version < 130000) {
    core::recorder().omit(feature::gpu,
                          "Launches of graphs with conditional nodes, of whose work CUPTI before "
                          "CUDA 13 may have no records",
                          1);
  }
}

void enter(const ApiCall& call, const CUpti_CallbackData& info) {
  const gpu::CorrelationId id = source->ids.advance_to(info.correlationId);
  CallsInProgress& own = calls;
  if (own.depth == 0) samplers::call_begins(call, info);
  if (own.depth++ == 0) {
    own.start_up.reset();
    own.is_captured = false;
    own.first_launch = 0;
    const bool is_release = call.may_destroy_context && !call.destroys_context;  // as at every exit
    own.row = is_release ? nullptr
                         : core::recorder().enter({model::FrameKind::gpu_call, "cuda"}, call.name);
    sharing::before_call();
    if (call.begins_capture) source->contexts.capture_begins();
  }
  if (call.may_destroy_context && own.doomed_at_depth == 0 && ::getpid() == source->pid) {
    own.doomed = doomed_by(call, info);
    if (call.destroys_context) drain(Flush::finished, own.doomed);
    source->contexts.destruction_begins(own.doomed);
    own.doomed_at_depth = own.depth;
  }
  if (call.launches_work && id != own.last_launch) {
    own.last_launch = id;
    if (own.first_launch == 0) own.first_launch = id;
    sharing::before_launch(id);
    if (own.row != nullptr) {
      source->attribution.launched(id, core::recorder().path_of(own.row), call.has_many_records,
                                   core::recorder().gpu().take_long_visits(own.row),
                                   core::launch_labels().current());
      if (core::recorder().wants(feature::events)) core::recorder().gpu().trace_launch(id);
    }
  }
  if (call.effect == Effect::launches_graph) note_replay(call, info, id);
  if (call.effect == Effect::launches_graph || call.is_kernel_of_driver)
    samplers::launch_begins(call, info);
  if (call.is_kernel_of_driver && own.row != nullptr &&
      core::recorder().wants(feature::gpu_counters) && !source->contexts.is_capturing()) {
    counters::begin(core::recorder().path_of(own.row), info);
  }
}

/// Tells the trace what joins the streams to one another and to the host.
void trace_order(const ApiCall& call, const CUpti_CallbackData& info) {
  using model::EventKind;
  using model::Join;
  const auto trace = [&](EventKind kind, Join join, CUevent event, std::optional<CUstream> stream) {
    core::recorder().trace({.kind = kind,
                            .link = reinterpret_cast<std::uintptr_t>(event),
                            .communicator = stream ? id_of(*stream, call, info) : 0,
                            .join = join});
  };
  if (call.effect == Effect::waits_for_stream || call.effect == Effect::queries_stream) {
    trace(EventKind::acquire, Join::stream, nullptr, arguments_of<CUstream>(info));
  } else if (call.effect == Effect::waits_for_event) {
    trace(EventKind::acquire, Join::event, arguments_of<CUevent>(info), {});
  } else if (call.effect == Effect::records_event) {
    const auto& alike = arguments_of<cuEventRecord_params>(info);
    trace(EventKind::release, Join::event, alike.hEvent, alike.hStream);
  } else if (call.effect == Effect::orders_stream) {
    const auto& wait = arguments_of<cuStreamWaitEvent_params>(info);
    trace(EventKind::acquire, Join::stream_wait, wait.hEvent, wait.hStream);
  }
}

void take_effect(const ApiCall& call, const CUpti_CallbackData& info) {
  if (call.effect == Effect::instantiates_graph) {
    const auto& alike = arguments_of<cuGraphInstantiateWithFlags_params>(info);  // all begin alike
    return graphs::instantiated(*alike.phGraphExec, alike.hGraph);
  }
  if (calls.is_captured) return;
  if (calls.row != nullptr && core::recorder().wants(feature::events) &&
      !source->contexts.is_capturing())
    trace_order(call, info);
  const gpu::CorrelationId id = source->ids.widen(info.correlationId);
  // Where the runtime's call and the driver's differ in their ids, a record may have either.
  const auto expect_record = [id] {
    if (id == calls.first_launch) source->attribution.launches().expect(id);
  };
  switch (call.effect) {
    case Effect::launches_kernels:
      return expect_record();
    case Effect::moves_memory:
      // The runtime passes on no empty copy or memset.
      if (has_bytes(call, info).value_or(calls.depth > 0)) expect_record();
      return;
    case Effect::launches_graph:
      if (const auto graph = graphs::find(arguments_of<CUgraphExec>(info))) {
        if (graph->has_work) expect_record();
        if (!graph->memory.empty() && core::recorder().wants(feature::gpu_memory))
          allocations::replay(graph->memory);
      }
      return;
    case Effect::holds_memory:
      if (call.name == "cuMemAllocManaged")
        managed_bytes += arguments_of<cuMemAllocManaged_params>(info).bytesize;
      if (core::recorder().wants(feature::gpu_memory)) allocations::note(call.name, info);
      return;
    case Effect::prefetches:
      return void(++prefetches);
    case Effect::switches_node:
      return graphs::node_switched(arguments_of<CUgraphExec>(info));
    case Effect::destroys_graph:
      return graphs::destroyed(arguments_of<CUgraphExec>(info));
    case Effect::waits_for_stream:
      if (!source->attribution.has_replays()) return;
      return source->attribution.waited({id, id_of(info.context),
                                         id_of(arguments_of<CUstream>(info), call, info),
                                         gpu::realtime_ns()});
    case Effect::waits_for_context:
      if (!source->attribution.has_replays()) return;
      return source->attribution.waited({id, id_of(awaited_by(info)), {}, gpu::realtime_ns()});
    default:
      return;
  }
}

void leave(const ApiCall& call, const CUpti_CallbackData& info) {
  CallsInProgress& own = calls;
  if (call.is_kernel_of_driver && core::recorder().wants(feature::gpu_counters))
    counters::end(info);
  if (own.depth == 0) return;  // the call began before the subscription
  if (own.doomed_at_depth == own.depth) {
    own.doomed_at_depth = 0;
    source->contexts.destruction_ended(own.doomed);
  }
  --own.depth;
  if (call.effect != Effect::none && result_of(info) == CUDA_SUCCESS) {
    try {
      take_effect(call, info);
    } catch (const std::exception&) {  // the row must still end
      core::recorder().omit(feature::gpu, "CUDA calls that were not followed, for want of memory",
                            1);
    }
  }
  if (own.depth > 0) return;
  samplers::call_ends();
  if (own.row != nullptr && own.start_up) core::recorder().add_elapsed(own.row, *own.start_up);
  if (own.row != nullptr) core::recorder().leave(own.row);
  // A context that is older than the subscription shows only in its launches.
  if (call.launches_work && result_of(info) == CUDA_SUCCESS) note_context(info.context);
  if (source->must_describe_devices && source->must_describe_devices.exchange(false)) {
    for (const unsigned device : source->contexts.devices()) describe_device(device);
  }
  // An end finishes even a capture that has gone wrong.
  const CUresult result = result_of(info);
  const bool was_refused = result == CUDA_ERROR_ILLEGAL_STATE || result == CUDA_ERROR_INVALID_VALUE;
  if (call.begins_capture ? result != CUDA_SUCCESS : call.ends_capture && !was_refused)
    source->contexts.capture_ended();
  CUcontext created = std::exchange(own.created, nullptr);
  if (created != nullptr && created == info.context && !call.launches_work)
    samplers::context_created(created);
}

}  // namespace

void follow_calls() {
  runtime_calls = new CallTable;
  driver_calls = new CallTable;
  follow_domain(CUPTI_CB_DOMAIN_RUNTIME_API, *runtime_calls);
  follow_domain(CUPTI_CB_DOMAIN_DRIVER_API, *driver_calls);
  for (const auto id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED}) {
    subscription::follow(CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) try {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return note_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  if (is_own_thread) return;
  const auto& info = *static_cast<const CUpti_CallbackData*>(data);
  const ApiCall& call =
      (*(domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_calls : driver_calls))[id];
  info.callbackSite == CUPTI_API_ENTER ? enter(call, info) : leave(call, info);
} catch (const std::exception&) {
  return;  // out of memory: the call's records will be counted as unmatched
}

void add_managed_memory(model::Omissions& omissions) {
  if (managed_bytes > 0) {
    omissions["Bytes of managed memory allocated, whose migrations are not measured"] =
        static_cast<double>(managed_bytes);
  } else if (prefetches > 0) {
    omissions["Prefetches of managed memory, whose migrations are not measured"] =
        static_cast<double>(prefetches);
  }
}

}  // namespace sonde::cuda
