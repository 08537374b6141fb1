#include "sources/cuda/calls.hpp"

#include "core/recorder.hpp"
#include "sources/cuda/arguments.hpp"
#include "sources/cuda/driver.hpp"
#include "sources/cuda/sharing.hpp"
#include "sources/cuda/subscription.hpp"

namespace sonde::cuda {
namespace {

using Effect = ApiCall::Effect;
namespace need = model::need;

/// One API call often makes others. Only the outermost has a row, and the rest are charged to it.
struct CallsInProgress {
  int depth = 0;
  core::Node* row = nullptr;
  CorrelationId first_launch = 0;  ///< of the outermost call
  CorrelationId last_launch = 0;
  bool is_captured = false;              ///< it has added a node to a graph, and runs nothing
  std::optional<model::Tally> start_up;  ///< what CUDA has done on the side
  int doomed_at_depth = 0;
  Contexts::Choice doomed;
};
constinit thread_local CallsInProgress calls;

void follow_domain(CUpti_CallbackDomain domain, std::vector<ApiCall>& table) {
  table.resize(subscription::id_limit);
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

}  // namespace

void Calls::follow() {
  follow_domain(CUPTI_CB_DOMAIN_RUNTIME_API, runtime_calls_);
  follow_domain(CUPTI_CB_DOMAIN_DRIVER_API, driver_calls_);
  for (const auto id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED}) {
    subscription::follow(CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

void CUPTIAPI Calls::callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* data) try {
  auto& follower = *static_cast<Calls*>(self);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return follower.note_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  if (is_own_thread) return;
  const auto& info = *static_cast<const CUpti_CallbackData*>(data);
  const auto& table =
      domain == CUPTI_CB_DOMAIN_RUNTIME_API ? follower.runtime_calls_ : follower.driver_calls_;
  if (info.callbackSite == CUPTI_API_ENTER) {
    follower.enter(table[id], info);
  } else {
    follower.leave(table[id], info);
  }
} catch (const std::exception&) {
  return;  // out of memory: the call's records will be counted as unmatched
}

void Calls::note_resource(CUpti_CallbackId event, const CUpti_ResourceData& resource) {
  if (event == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
    calls.is_captured = true;
  } else if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    if (!calls.start_up) calls.start_up = model::Tally::module_ns;
    const auto* module = static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module == nullptr || module->pCubin == nullptr) return;
    const Cubin cubin = read_cubin({module->pCubin, module->cubinSize});
    managed_bytes_ += cubin.managed_bytes;
    attribution_.loaded(cubin);
  } else if (event == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    calls.start_up = model::Tally::context_ns;
    note_context(resource.context);
  } else {
    contexts_.remove(resource.context);
    allocations_.forget(resource.context);
  }
}

void Calls::note_context(CUcontext context) {
  if (context == nullptr || contexts_.contains(context)) return;
  std::uint32_t device = 0;
  cupti().GetDeviceId(context, &device);
  contexts_.add(context, device);
  hooks_.context_found();
  must_look_ = true;  // not now, when the driver may hold its locks
}

void Calls::enter(const ApiCall& call, const CUpti_CallbackData& info) {
  CallsInProgress& own = calls;
  if (own.depth++ == 0) {
    own.start_up.reset();
    own.is_captured = false;
    own.first_launch = 0;
    const bool is_release = call.may_destroy_context && !call.destroys_context;  // as at every exit
    own.row = is_release ? nullptr : core::recorder().enter(model::RowKind::cuda_api, call.name);
    sharing::before_call();
    if (call.begins_capture) contexts_.capture_begins();
  }
  if (call.may_destroy_context && own.doomed_at_depth == 0 && ::getpid() == pid_) {
    own.doomed = doomed_by(call, info);
    if (call.destroys_context) hooks_.before_destruction(own.doomed);
    contexts_.destruction_begins(own.doomed);
    own.doomed_at_depth = own.depth;
  }
  if (call.launches_work && info.correlationId != own.last_launch) {
    own.last_launch = info.correlationId;
    if (own.first_launch == 0) own.first_launch = info.correlationId;
    sharing::before_launch(info.correlationId);
    if (own.row != nullptr) {
      attribution_.launched(info.correlationId, core::recorder().path_of(own.row),
                            call.has_many_records,
                            core::recorder().gpu().take_long_visits(own.row));
      if (core::recorder().wants(need::events))
        core::recorder().gpu().trace_launch(info.correlationId);
    }
  }
  if (call.effect == Effect::launches_graph) note_replay(call, info);
  if (call.is_kernel_of_driver && own.row != nullptr &&
      core::recorder().wants(need::gpu_counters) && !contexts_.is_capturing()) {
    counters_.begin(core::recorder().path_of(own.row), info);
  }
}

void Calls::note_replay(const ApiCall& call, const CUpti_CallbackData& info) {
  const auto& launch = arguments_of<cuGraphLaunch_params>(info);
  const std::shared_ptr<const Graph> graph = graphs_.find(launch.hGraph);
  if (!graph)
    return attribution_.replayed_older(info.correlationId, id_of(launch.hStream, call, info));
  if (!graph->has_conditional || calls.row == nullptr) return;
  attribution_.replayed({graph->id, info.correlationId, id_of(info.context),
                         id_of(launch.hStream, call, info), realtime_ns(), graph->begins_with_work},
                        core::recorder().path_of(calls.row));
  if (cupti().version < 130000) {
    core::recorder().omit(
        need::cuda,
        "Launches of graphs with conditional nodes, of whose work CUPTI before CUDA "
        "13 may have no records",
        1);
  }
}

void Calls::leave(const ApiCall& call, const CUpti_CallbackData& info) {
  CallsInProgress& own = calls;
  if (call.is_kernel_of_driver) counters_.end(info);
  if (own.depth == 0) return;  // it began before the subscription
  if (own.doomed_at_depth == own.depth) {
    own.doomed_at_depth = 0;
    contexts_.destruction_ended(own.doomed);
  }
  --own.depth;
  if (call.effect != Effect::none && result_of(info) == CUDA_SUCCESS) {
    try {
      take_effect(call, info);
    } catch (const std::exception&) {  // the row must still end
      core::recorder().omit(need::cuda, "CUDA calls that were not followed, for want of memory", 1);
    }
  }
  if (own.depth > 0) return;
  if (own.row != nullptr && own.start_up) core::recorder().add_elapsed(own.row, *own.start_up);
  if (own.row != nullptr) core::recorder().leave(own.row);
  // A context that is older than the subscription shows only in its launches.
  if (call.launches_work && result_of(info) == CUDA_SUCCESS) note_context(info.context);
  if (must_look_ && must_look_.exchange(false)) {
    for (const unsigned device : contexts_.devices()) hooks_.look_at_gpu(device);
  }
  if (!call.begins_capture && !call.ends_capture) return;
  // An end finishes even a capture that has gone wrong.
  const CUresult result = result_of(info);
  const bool was_refused = result == CUDA_ERROR_ILLEGAL_STATE || result == CUDA_ERROR_INVALID_VALUE;
  if (call.begins_capture ? result != CUDA_SUCCESS : !was_refused) contexts_.capture_ended();
}

void Calls::take_effect(const ApiCall& call, const CUpti_CallbackData& info) {
  if (call.effect == Effect::instantiates_graph) {
    const auto& alike = arguments_of<cuGraphInstantiateWithFlags_params>(info);  // all begin so
    return graphs_.instantiated(*alike.phGraphExec, alike.hGraph);
  }
  if (calls.is_captured) return;
  switch (call.effect) {
    case Effect::launches_kernels:
      return expect_record(info);
    case Effect::moves_memory:
      // The runtime passes on no empty ones.
      if (has_bytes(call, info).value_or(calls.depth > 0)) expect_record(info);
      return;
    case Effect::launches_graph:
      if (const auto graph = graphs_.find(arguments_of<CUgraphExec>(info))) {
        if (graph->has_work) expect_record(info);
        if (!graph->memory.empty() && core::recorder().wants(need::gpu_memory))
          allocations_.replay(graph->memory);
      }
      return;
    case Effect::holds_memory:
      if (call.name == "cuMemAllocManaged")
        managed_bytes_ += arguments_of<cuMemAllocManaged_params>(info).bytesize;
      if (core::recorder().wants(need::gpu_memory)) allocations_.note(call.name, info);
      return;
    case Effect::prefetches:
      return void(++prefetches_);
    case Effect::switches_node:
      return graphs_.node_switched(arguments_of<CUgraphExec>(info));
    case Effect::destroys_graph:
      return graphs_.destroyed(arguments_of<CUgraphExec>(info));
    case Effect::waits_for_stream:
    case Effect::waits_for_context:
      return note_wait(call, info);
    default:
      return;
  }
}

/// Where the runtime's call and the driver's differ in their ids, a record may have either.
void Calls::expect_record(const CUpti_CallbackData& info) {
  if (info.correlationId == calls.first_launch) attribution_.expect_record(info.correlationId);
}

void Calls::note_wait(const ApiCall& call, const CUpti_CallbackData& info) {
  if (!attribution_.has_replays()) return;
  if (call.effect == Effect::waits_for_context)
    return attribution_.waited({info.correlationId, id_of(awaited_by(info)), {}, realtime_ns()});
  attribution_.waited({info.correlationId, id_of(info.context),
                       id_of(arguments_of<CUstream>(info), call, info), realtime_ns()});
}

void Calls::add_omissions(model::Omissions& omissions) const {
  if (managed_bytes_ > 0) {
    omissions[{need::cuda,
               "Bytes of managed memory allocated, whose migrations are not measured"}] =
        static_cast<double>(managed_bytes_);
  } else if (prefetches_ > 0) {
    omissions[{need::cuda, "Prefetches of managed memory, whose migrations are not measured"}] =
        static_cast<double>(prefetches_);
  }
}

}  // namespace sonde::cuda
