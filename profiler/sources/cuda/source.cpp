// The CUDA source: subscribes to CUPTI, turns API calls into rows, and collects the GPU's records
// while the contexts that hold them still exist.
#include <unistd.h>

#include <cstdlib>

#include "core/source.hpp"
#include "sources/cuda/activity.hpp"
#include "sources/cuda/allocations.hpp"
#include "sources/cuda/api_call.hpp"
#include "sources/cuda/contexts.hpp"
#include "sources/cuda/counters.hpp"
#include "sources/cuda/energy.hpp"
#include "support/function_names.hpp"

namespace sonde::cuda {
namespace {

constexpr const char* no_device = "no GPU was found (the CUDA driver sees no device)";

/// One API call often makes others. Only the outermost has a row, and the rest are charged to it.
struct CallsInProgress {
  int depth = 0;
  core::Node* row = nullptr;
  CorrelationId last_launch = 0;
  std::optional<model::Tally> start_up;  ///< what CUDA has done on the side
};
thread_local CallsInProgress calls;

std::string explain(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    return "another tool (such as ncu, nsys or compute-sanitizer) is using CUPTI";
  }
  if (devices_are_hidden() || device_files_are_missing()) return no_device;
  const char* name = "an unknown error";
  cuptiGetResultString(result, &name);
  return std::string("CUPTI did not start (") + name + ")";
}

void trace(const Record& record, CorrelationId launch) {
  constexpr std::array copies{"memcpy", "memcpy to GPU", "memcpy to host", "memcpy on GPU",
                              "memcpy on host"};
  static auto& kernels = *new std::map<std::string, std::string>;  // under the attribution's lock
  const model::GpuActivity& work = record.activity;
  std::string_view name = work.kind == model::GpuKind::memset
                              ? "memset"
                              : copies.at(static_cast<std::size_t>(work.direction));
  if (work.kind == model::GpuKind::kernel) {
    const auto [known, is_new] = kernels.try_emplace(work.kernel);
    if (is_new) known->second = support::demangled(work.kernel);
    name = known->second;
  }
  core::host().trace_gpu_work({record.device, record.stream, name, launch,
                               static_cast<std::int64_t>(record.start_ns),
                               static_cast<std::int64_t>(record.end_ns)});
}

/// One for the process, and never destroyed: CUPTI may call it until the very end.
class Source {
 public:
  Source() : attribution_([](core::PathId path) { return core::host().parent_of(path); }, trace) {
    instance = this;
    if (!driver_is_installed()) {
      problem_ = "no GPU was found (there is no NVIDIA driver)";
    } else if (const CUptiResult result = subscribe(); result != CUPTI_SUCCESS) {
      problem_ = explain(result);
    }
    std::atexit(at_exit);
  }

  [[nodiscard]] const std::string& problem() const { return problem_; }
  Attribution& attribution() { return attribution_; }

  /// Waits for the GPU and takes in all its records.
  void drain() {
    if (!may_have_records()) return;
    contexts_.wait_for(contexts_.all());
    flush_activity_records(Flush::everything);
  }

  /// On any thread, even while another one exits.
  void take_finished() {
    const std::scoped_lock lock(exit_mutex_);
    if (may_have_records()) flush_activity_records(Flush::finished);
  }

  /// For a listener that may want more of the GPUs than the others did.
  void look_again() { has_new_context_ = true; }

  [[nodiscard]] bool has_seen_context() const { return has_seen_context_; }

 private:
  CUptiResult subscribe() {
    CUpti_SubscriberHandle subscriber = nullptr;
    CUptiResult result = cuptiSubscribe(&subscriber, callback, this);
    if (result == CUPTI_SUCCESS) result = start_activity_records(attribution_);
    if (result != CUPTI_SUCCESS) {
      if (subscriber != nullptr) cuptiUnsubscribe(subscriber);
      return result;
    }
    follow(subscriber, CUPTI_CB_DOMAIN_RUNTIME_API, runtime_calls_);
    follow(subscriber, CUPTI_CB_DOMAIN_DRIVER_API, driver_calls_);
    for (const auto id :
         {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
          CUPTI_CBID_RESOURCE_MODULE_LOADED}) {
      cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
    }
    return CUPTI_SUCCESS;
  }

  static void follow(CUpti_SubscriberHandle subscriber, CUpti_CallbackDomain domain,
                     std::vector<ApiCall>& table) {
    table.resize(2048);  // CUDA 13 has about 830 driver calls
    for (CUpti_CallbackId id = 1; id < table.size(); ++id) {
      const char* name = nullptr;
      if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || name == nullptr) continue;
      table[id] = describe_call(name);
      if (!table[id].name.empty()) cuptiEnableCallback(1, subscriber, domain, id);
    }
  }

  static void CUPTIAPI callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void* data) try {
    auto& source = *static_cast<Source*>(self);
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      return source.note_resource(id, static_cast<const CUpti_ResourceData*>(data)->context);
    }
    if (is_own_thread) return;
    const auto& info = *static_cast<const CUpti_CallbackData*>(data);
    const auto& table =
        domain == CUPTI_CB_DOMAIN_RUNTIME_API ? source.runtime_calls_ : source.driver_calls_;
    if (info.callbackSite == CUPTI_API_ENTER) {
      source.enter(table[id], info);
    } else {
      source.leave(table[id], info);
    }
  } catch (const std::exception&) {
    return;  // out of memory: the call's records will be counted as unmatched
  }

  void note_resource(CUpti_CallbackId event, CUcontext context) {
    if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
      if (!calls.start_up) calls.start_up = model::Tally::module_ns;
    } else if (event == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
      calls.start_up = model::Tally::context_ns;
      note_context(context);
    } else {
      allocations_.forget(context);
      contexts_.remove(context);
    }
  }

  /// Not in the callback of a new context, where the driver holds its locks.
  void look_at_gpus() {
    for (CUcontext context : contexts_.all()) {
      std::uint32_t device = 0;
      if (cuptiGetDeviceId(context, &device) != CUPTI_SUCCESS) continue;
      const Gpu gpu = look_at(device);
      core::host().describe("gpu.name", gpu.name);
      core::host().describe("gpu.multiprocessors", std::to_string(gpu.multiprocessors));
      if (core::host().wants(model::need::gpu_energy)) energy_.watch(gpu.bus_id);
    }
  }

  void enter(const ApiCall& call, const CUpti_CallbackData& info) {
    if (calls.depth++ == 0) {
      calls.start_up.reset();
      calls.row = core::host().begin(model::RowKind::cuda_api, call.name);
      if (call.destroys_context) drain_before_destruction(call, info);
      if (call.begins_capture) contexts_.capture_begins();
    }
    if (call.launches_work && calls.row != nullptr && info.correlationId != calls.last_launch) {
      calls.last_launch = info.correlationId;
      attribution_.launched(info.correlationId, core::host().path_of(calls.row),
                            call.has_many_records, core::host().take_pauses(calls.row));
      if (core::host().wants(model::need::events)) core::host().trace_launch(info.correlationId);
    }
    if (call.is_kernel_of_driver && calls.row != nullptr &&
        core::host().wants(model::need::gpu_counters) && !contexts_.is_capturing()) {
      counters_.begin(core::host().path_of(calls.row), info);
    }
  }

  void leave(const ApiCall& call, const CUpti_CallbackData& info) {
    if (call.is_kernel_of_driver) counters_.end(info);
    if (call.holds_memory && core::host().wants(model::need::gpu_memory) &&
        *static_cast<const CUresult*>(info.functionReturnValue) == CUDA_SUCCESS) {
      allocations_.note(call.name, info);
    }
    if (calls.depth == 0 || --calls.depth > 0) return;
    if (calls.row != nullptr && calls.start_up) core::host().tally_time(calls.row, *calls.start_up);
    if (calls.row != nullptr) core::host().end(calls.row);
    // A context that is older than the subscription shows only in its launches.
    if (call.launches_work) note_context(info.context);
    if (has_new_context_ && has_new_context_.exchange(false)) look_at_gpus();
    if (!call.begins_capture && !call.ends_capture) return;
    // The runtime's codes equal the driver's. An end finishes even a capture that has gone wrong.
    const auto result = *static_cast<const CUresult*>(info.functionReturnValue);
    const bool was_refused =
        result == CUDA_ERROR_ILLEGAL_STATE || result == CUDA_ERROR_INVALID_VALUE;
    if (call.begins_capture ? result != CUDA_SUCCESS : !was_refused) contexts_.capture_ended();
  }

  /// Other contexts are left to run.
  void drain_before_destruction(const ApiCall& call, const CUpti_CallbackData& info) {
    CUcontext doomed = call.name == "cuCtxDestroy"
                           ? *static_cast<const CUcontext*>(info.functionParams)
                           : info.context;
    if (!may_have_records()) return;
    contexts_.wait_for(doomed != nullptr ? std::vector{doomed} : contexts_.all());
    flush_activity_records(Flush::finished);
  }

  [[nodiscard]] bool may_have_records() {
    return !has_exited_ && has_seen_context_ && attribution_.has_listeners();
  }

  void note_context(CUcontext context) {
    if (context == nullptr) return;
    // Handlers run last in, first out. CUDA has registered its own by now, so this one runs before
    // the contexts go, whenever the reports are written.
    if (!has_seen_context_ && !has_seen_context_.exchange(true)) std::atexit(at_exit);
    if (contexts_.add(context)) has_new_context_ = true;
  }

  static void at_exit() {
    if (::getpid() != instance->pid_) return void(instance->has_exited_ = true);
    const std::scoped_lock lock(instance->exit_mutex_);
    try {
      instance->drain();
    } catch (const std::exception&) {
      flush_activity_records(Flush::everything);  // no thread could be started to wait
    }
    instance->has_exited_ = true;
    instance->energy_.stop();
  }

  static inline Source* instance = nullptr;

  Attribution attribution_;
  std::string problem_;
  std::vector<ApiCall> runtime_calls_;
  std::vector<ApiCall> driver_calls_;
  Contexts contexts_;
  Allocations allocations_;
  Counters counters_{attribution_};
  Energy energy_{attribution_};
  std::atomic<bool> has_new_context_{false};
  std::atomic<bool> has_seen_context_{false};
  std::atomic<bool> has_exited_{false};
  std::mutex exit_mutex_;
  pid_t pid_ = ::getpid();
};

class Listener final : public core::GpuListener {
 public:
  Listener(Source& source, Attribution::Listener id) : source_(source), id_(id) {}
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override { source_.attribution().leave(id_); }

  [[nodiscard]] std::string problem() const override {
    return !source_.has_seen_context() && devices_are_hidden() ? no_device : "";
  }
  void track_busy_time() override { source_.attribution().track_busy_time(id_); }
  void trace() override { source_.attribution().trace(id_); }
  void listen(bool on) override {
    source_.attribution().listen(id_, on);
    if (on && core::host().wants(model::need::gpu_energy)) source_.look_again();
  }

  void hurry() override { use_small_buffers(); }

  core::GpuFindings collect(core::Moment moment) override {
    moment == core::Moment::final ? source_.drain() : source_.take_finished();
    core::GpuFindings findings = source_.attribution().findings(id_, moment);
    if (!source_.has_seen_context() && (devices_are_hidden() || device_files_are_missing())) {
      findings.problem = no_device;
    }
    return findings;
  }

 private:
  Source& source_;
  Attribution::Listener id_;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] core::GpuListener* sonde_open_gpu_listener() {
  static auto* const source = new Source;
  if (!source->problem().empty()) return new core::AbsentGpu(source->problem());
  const auto id = source->attribution().join();
  if (!id) return new core::AbsentGpu("16 other managers are measuring it already");
  return new Listener(*source, *id);
}

/// The driver calls this as it starts, if CUDA_INJECTION64_PATH names this library.
extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  core::host().cuda_starts();
  return 1;
}

}  // namespace sonde::cuda
