// The CUDA source: subscribes to CUPTI, and collects the GPU's records while the contexts that hold
// them still exist.
#include <unistd.h>

#include <cstdlib>

#include "core/recorder.hpp"
#include "sources/cuda/activity.hpp"
#include "sources/cuda/calls.hpp"
#include "sources/cuda/driver.hpp"
#include "sources/cuda/energy.hpp"
#include "sources/cuda/sharing.hpp"
#include "sources/cuda/subscription.hpp"
#include "support/function_names.hpp"

namespace sonde::cuda {
namespace {

namespace need = model::need;

constexpr const char* no_device = "no GPU was found (the CUDA driver sees no device)";

std::string explain(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    return "another tool (such as ncu, nsys or compute-sanitizer), or the program itself, was "
           "using CUPTI before Sonde";
  }
  if (devices_are_hidden() || device_files_are_missing()) return no_device;
  return std::string("CUPTI did not start (") + cupti().name_of(result) + ")";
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
  core::recorder().gpu().trace_work({record.device, record.stream, name, launch,
                                     static_cast<std::int64_t>(record.start_ns),
                                     static_cast<std::int64_t>(record.end_ns)});
}

/// One for the process, and never destroyed: CUPTI may call it until the very end.
class Source {
 public:
  Source()
      : attribution_([](core::PathId path) { return core::recorder().parent_of(path); }, trace),
        calls_(attribution_, contexts_,
               {[this] { note_context(); }, [this](unsigned device) { look_at_gpu(device); },
                [this](Contexts::Choice doomed) { drain(Flush::finished, doomed); }}) {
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
  Calls& calls() { return calls_; }
  [[nodiscard]] bool has_seen_context() const { return has_seen_context_; }

  // These two are for any thread, even while another one exits.

  /// Waits for the contexts, and takes in their records. Others are left to run.
  void drain(Flush what, Contexts::Choice contexts = {}) {
    const std::scoped_lock lock(exit_mutex_);
    if (!may_have_records()) return;
    try {
      contexts_.wait_for(contexts);
    } catch (const std::exception&) {
      // No thread could be started to wait, so the work that is under way will be counted as lost.
    }
    flush_activity_records(what);
  }

  void take_finished() {
    const std::scoped_lock lock(exit_mutex_);
    if (may_have_records()) flush_activity_records(Flush::finished);
  }

 private:
  CUptiResult subscribe() {
    CUptiResult result = subscription::begin(Calls::callback, &calls_);
    if (result != CUPTI_SUCCESS) return result;
    result = start_activity_records(attribution_);
    if (result != CUPTI_SUCCESS) {
      subscription::cancel();
      return result;
    }
    calls_.follow();
    sharing::begin([this] { drain(Flush::finished); });
    return CUPTI_SUCCESS;
  }

  void look_at_gpu(unsigned device) {
    const Gpu gpu = look_at(device);
    core::recorder().describe("gpu.name", gpu.name);
    core::recorder().describe("gpu.multiprocessors", std::to_string(gpu.multiprocessors));
    if (core::recorder().wants(need::gpu_energy)) energy_.watch(gpu.bus_id);
  }

  [[nodiscard]] bool may_have_records() {
    return !has_exited_ && has_seen_context_ && attribution_.has_listeners();
  }

  void note_context() {
    // Handlers run last in, first out. CUDA has registered its own by now, so this one runs before
    // the contexts go, whenever the reports are written.
    if (!has_seen_context_.exchange(true)) std::atexit(at_exit);
  }

  static void at_exit() {
    if (::getpid() != instance->pid_) return void(instance->has_exited_ = true);
    sharing::end();
    const std::scoped_lock lock(instance->exit_mutex_);
    instance->drain(Flush::everything);
    instance->has_exited_ = true;
    instance->energy_.stop();
  }

  static inline Source* instance = nullptr;

  Attribution attribution_;
  Contexts contexts_{synchronise};
  Calls calls_;
  Energy energy_{attribution_};
  std::string problem_;
  std::atomic<bool> has_seen_context_{false};
  std::atomic<bool> has_exited_{false};
  std::recursive_mutex exit_mutex_;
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
    if (on && core::recorder().wants(need::gpu_energy)) source_.calls().look_at_gpus_again();
    if (on && core::recorder().wants(need::gpu_counters))
      core::recorder().announce(need::gpu_counters, RangeProfiler::problem());
  }

  void hurry() override { use_small_buffers(); }

  core::GpuFindings collect(core::Moment moment) override {
    if (moment == core::Moment::final) source_.attribution().set_deadline();
    moment == core::Moment::final ? source_.drain(Flush::everything) : source_.take_finished();
    core::GpuFindings findings = source_.attribution().findings(id_, moment);
    source_.calls().add_omissions(findings.omissions);
    if (const std::size_t copies = cupti().later_copies(); copies > 0) {
      findings.omissions[{need::cuda,
                          "Other libraries of CUPTI that the program loaded, and cannot use while "
                          "Sonde measures CUDA"}] = static_cast<double>(copies);
    }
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
  core::recorder().gpu().driver_starts();
  return 1;
}

}  // namespace sonde::cuda
