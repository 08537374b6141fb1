#include "sources/cuda/samplers.hpp"

#include <cstdlib>

#include "model/names.hpp"
#include "sources/cuda/counter_claim.hpp"
#include "sources/cuda/pc_sampler.hpp"
#include "sources/cuda/pm_sampler.hpp"
#include "sources/cuda/sharing.hpp"
#include "sources/gpu/call_gate.hpp"
#include "sources/gpu/counter_tracks.hpp"
#include "sources/gpu/turn_plan.hpp"

namespace sonde::cuda::samplers {
namespace {

namespace feature = model::feature;
using namespace std::chrono_literals;
using gpu::Turn;
using Clock = std::chrono::steady_clock;

// The pauses of a run add up to at most this time and this share of the run.
constexpr Clock::duration free_pauses = 1600ms;
constexpr int run_per_pause = 40;
constexpr Clock::duration there_and_back = 300ms;
/// The GPU may be waiting for the very thread that waits for it.
constexpr Clock::duration patience = 1s;
/// What it takes to wait for the GPU and collect its records.
constexpr Clock::duration cost_of_look = 200us;
/// A turn ends only at a launch, and there may be none.
constexpr std::uint64_t bursts_in_turn = 40;

struct State {
  gpu::CallGate gate;
  PcSampler pc;  ///< has its own locks

  // Of the thread that has closed the gate:
  std::optional<CounterClaim> claim;
  std::unique_ptr<PmSampler> pm;
  Clock::time_point began = Clock::now();
  bool is_patient = true;
  std::mutex pm_mutex;  ///< lets any other thread make `pm` rest

  std::atomic<CUcontext> context{nullptr};  ///< that is being sampled
  std::atomic<Turn> turn{Turn::none};
  std::atomic<model::Features> given_up{0};
  std::atomic<bool> is_due{true};  ///< for a look before the next launch
  std::atomic<bool> must_take{false};
  std::atomic<bool> may_have_lost_calls{false};  ///< see counter_claim.hpp

  std::mutex mutex;  ///< guards the members below; never held over a call of CUDA
  gpu::TurnPlan plan;
  gpu::CounterJoin join;
  KernelInsides counted;
  std::uint32_t device = 0;
  inside::Device facts;
  Clock::duration paused{};
  Clock::time_point next_take{};
  std::uint64_t unsampled = 0;  ///< kernels on other GPUs
  std::map<model::Features, std::string> failures;
};

State& state = *new State;  // CUPTI may call until the very end
constinit thread_local bool is_inside = false;

/// The counters are all `cuda.counters`'s, if a report asks for that.
bool are_wanted() {
  return core::recorder().wants(feature::gpu_samplers) &&
         !core::recorder().wants(feature::gpu_counters);
}

bool may_use(model::Features sampler) {
  return core::recorder().wants(sampler) && (state.given_up & sampler) == 0;
}

void give_up(model::Features which, const char* why) {
  const std::scoped_lock lock(state.mutex);
  state.given_up |= which;
  if (why != nullptr) state.failures.try_emplace(which, why);
}

void take_readings(std::vector<gpu::Reading> readings) {
  const std::optional<gpu::Timebase> timebase = sharing::timebase();
  for (gpu::Reading& reading : readings) {
    gpu::Record times{.activity = {}, .start_ns = reading.start_ns, .end_ns = reading.end_ns};
    if (timebase) timebase->convert(times);
    std::tie(reading.start_ns, reading.end_ns) = std::tie(times.start_ns, times.end_ns);
    std::unique_lock lock(state.mutex);
    state.join.add_reading(reading);
    const std::uint32_t device = state.device;
    lock.unlock();
    if (core::recorder().wants(feature::events)) gpu::trace_counters(reading, device);
  }
}

void rest_counters() {
  const std::scoped_lock lock(state.pm_mutex);
  if (state.pm) state.pm->rest();
}

bool have_counters_broken() {
  const std::scoped_lock lock(state.pm_mutex);
  return state.pm && state.pm->has_broken();
}

void end_for_good() {
  if (::getpid() != source->pid) return;
  give_up(feature::gpu_samplers, nullptr);
  rest();
}

// These are for the thread that has closed the gate, while the GPU is idle.

void end_turn() try {
  if (state.turn.exchange(Turn::none) == Turn::stalls) state.pc.stop();
  const std::scoped_lock lock(state.pm_mutex);
  state.pm.reset();
} catch (const std::exception& error) {
  give_up(feature::gpu_samplers, error.what());
}

void begin_turn(Turn turn, CUcontext context) {
  static std::set<Turn> begun;
  std::uint32_t device = 0;
  cupti().GetDeviceId(context, &device);
  const inside::Device facts = facts_of(device);
  try {
    if (!state.claim) state.claim.emplace(context, device);
    if (turn == Turn::stalls) {
      state.pc.start(context);
    } else {
      const std::scoped_lock lock(state.pm_mutex);
      state.pm = std::make_unique<PmSampler>(
          device, facts, core::recorder().gpu().counter_interval_ns(),
          may_use(feature::gpu_stalls) ? bursts_in_turn : UINT64_MAX, take_readings);
    }
  } catch (const std::exception& error) {
    if (turn == Turn::stalls && state.claim) state.may_have_lost_calls = true;
    // What keeps one sampler from ever starting would keep the other.
    const bool is_first = begun.empty() || !state.claim;
    return give_up(is_first               ? feature::gpu_samplers
                   : turn == Turn::stalls ? feature::gpu_stalls
                                          : feature::gpu_metrics,
                   error.what());
  }
  // Handlers run last in, first out, and the sampler has just made objects that the exit destroys.
  if (begun.insert(turn).second) std::atexit(end_for_good);
  const std::scoped_lock lock(state.mutex);
  state.device = device;
  state.facts = facts;
  state.context = context;
  state.turn = turn;
}

/// The caller holds the state's mutex.
bool has_time_to_pause() {
  return state.paused + there_and_back < free_pauses + (Clock::now() - state.began) / run_per_pause;
}

Turn next_turn() {
  const bool is_broken = have_counters_broken();
  const std::scoped_lock lock(state.mutex);
  const bool may_pause = has_time_to_pause();
  state.paused += cost_of_look;
  if (!may_pause && state.turn == Turn::none) return Turn::none;
  if (!may_use(feature::gpu_stalls))
    return may_use(feature::gpu_metrics) && !is_broken ? Turn::counters : Turn::none;
  if (!may_use(feature::gpu_metrics) || is_broken || state.turn == Turn::none) return Turn::stalls;
  return state.plan.next(may_pause);
}

void change_turn(CUcontext context) {
  const Turn turn = next_turn();
  if (turn == state.turn) return;
  const std::uint64_t start_ns = gpu::realtime_ns();
  end_turn();
  if (turn != Turn::none) begin_turn(turn, context);
  if (state.turn == Turn::none && turn == Turn::counters && may_use(feature::gpu_stalls))
    begin_turn(Turn::stalls, context);
  const std::uint64_t end_ns = gpu::realtime_ns();
  std::uint32_t device = 0;
  cupti().GetDeviceId(context, &device);
  source->attribution.paused(device, start_ns, end_ns);
  const std::scoped_lock lock(state.mutex);
  state.plan.begin(state.turn);
  state.paused += std::chrono::nanoseconds(end_ns - start_ns);
}

/// Calls `change` once the context is idle, unless now is no safe moment. Returns whether it was.
bool with_gate_closed(auto change) {
  if (source->contexts.is_capturing() || !state.gate.try_close()) return false;
  const std::unique_ptr<gpu::CallGate, void (*)(gpu::CallGate*)> guard(
      &state.gate, [](gpu::CallGate* gate) { gate->open(); });
  const OwnCalls own;
  change();
  return true;
}

bool becomes_idle(CUcontext context) {
  const bool is_idle = source->contexts.wait_for({context}, state.is_patient ? patience : 2ms);
  state.is_patient = state.is_patient && is_idle;
  return is_idle;
}

/// The time has a row of its own, so that no call or region of the program is blamed for it.
bool look(CUcontext context) {
  return with_gate_closed([&] {
    core::Node* row =
        core::recorder().enter({model::FrameKind::gpu_call, "cuda"}, model::names::own_pause);
    const std::unique_ptr<core::Node, void (*)(core::Node*)> guard(
        row, [](core::Node* open) { core::recorder().leave(open); });
    if (!becomes_idle(context)) return;
    if (state.turn != Turn::none) drain(Flush::finished, std::nullopt);
    change_turn(context);
  });
}

/// The handles of what the driver launches, and of its stream.
std::pair<const void*, const void*> launched_by(const ApiCall& call,
                                                const CUpti_CallbackData& info) {
  if (call.effect == Effect::launches_graph) {
    const auto& launch = arguments_of<cuGraphLaunch_params>(info);
    return {launch.hGraph, launch.hStream};
  }
  if (call.name == "cuLaunchKernelEx") {
    const auto& launch = arguments_of<cuLaunchKernelEx_params>(info);
    return {launch.f, launch.config != nullptr ? launch.config->hStream : nullptr};
  }
  const auto& alike = arguments_of<cuLaunchCooperativeKernel_params>(info);  // both begin alike
  return {alike.f, alike.hStream};
}

bool may_sample(CUcontext context) {
  return context != nullptr && (state.turn == Turn::none || context == state.context) &&
         may_use(feature::gpu_samplers & ~state.given_up) && source->attribution.is_heard() &&
         source->contexts.contains(context);
}

void before_launch(CUcontext context) {
  if (state.is_due && may_sample(context) && look(context)) state.is_due = false;
  if (state.must_take && state.must_take.exchange(false)) state.pc.take();
}

}  // namespace

void call_begins(const ApiCall& call, const CUpti_CallbackData& info) {
  if (!are_wanted() || ::getpid() != source->pid) return;
  if (call.starts_kernels) before_launch(info.context);
  if (call.may_destroy_context) rest();
  state.gate.enter();
  is_inside = true;
}

void call_ends() {
  if (std::exchange(is_inside, false)) state.gate.leave();
}

void launch_begins(const ApiCall& call, const CUpti_CallbackData& info) {
  if (!is_inside || !may_sample(info.context)) return;
  auto [code, stream] = launched_by(call, info);
  if (stream == CU_STREAM_LEGACY) stream = nullptr;  // libraries call the default stream so
  const bool takes_turns = may_use(feature::gpu_stalls) && may_use(feature::gpu_metrics);
  const bool may_change = state.turn == Turn::none || takes_turns || have_counters_broken();
  const std::scoped_lock lock(state.mutex);
  if (state.plan.is_due(code, stream) && may_change &&
      (state.turn == Turn::counters || has_time_to_pause()))
    state.is_due = true;
  // CUPTI's memory grows until its samples are taken.
  if (state.turn != Turn::stalls || Clock::now() < state.next_take) return;
  state.next_take = Clock::now() + 250ms;
  state.must_take = true;
}

void context_created(CUcontext context) {
  if (are_wanted() && state.turn == Turn::none) before_launch(context);
}

void context_destroyed(CUcontext context) {
  if (state.turn == Turn::none || context != state.context) return;
  give_up(feature::gpu_samplers, "their context was destroyed while other threads used CUDA");
  state.pc.abandon();
  rest_counters();
  state.turn = Turn::none;
}

void module_loaded(std::string_view image) {
  if (are_wanted() && may_use(feature::gpu_stalls)) state.pc.loaded(image);
}

void module_unloading() {
  if (state.turn == Turn::stalls) state.pc.take();
}

void completed(const gpu::Record& record) {
  if (!are_wanted() || !record.has_times()) return;
  const std::scoped_lock lock(state.mutex);
  if (state.context == nullptr) return;
  const bool is_kernel = record.activity.kind == gpu::Kind::kernel;
  if (record.device != state.device) return void(state.unsampled += is_kernel ? 1 : 0);
  if (is_kernel) state.plan.ran(record.activity.kernel, static_cast<double>(record.ns()));
  if (state.plan.turn() != Turn::counters) return;
  // A copy to or from the host moves a hundredth of what DRAM can.
  if (is_kernel || record.activity.direction == gpu::Direction::on_device ||
      record.activity.kind == gpu::Kind::memset)
    state.join.add_work(record.start_ns, record.end_ns,
                        is_kernel ? &state.counted[record.activity.kernel] : nullptr);
}

void rest() {
  if (state.turn == Turn::none || ::getpid() != source->pid) return;
  const auto end = [] {
    if (!source->contexts.wait_for({state.context}, 30s)) return;
    drain(Flush::finished, std::nullopt);
    end_turn();
    state.claim.reset();
    state.is_due = true;
  };
  const Clock::time_point deadline = Clock::now() + 100ms;
  while (!is_inside && !with_gate_closed(end) && Clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
  // If the moment is not safe, the sampler stays as it is, and gives what it has.
  state.pc.take();
  rest_counters();
}

void give_way() {
  if (!are_wanted()) return;
  give_up(feature::gpu_samplers, "the program uses the GPU's counters itself");
  rest();
}

void add_to(model::Profile& profile, gpu::WorkFrames& frames, bool is_final) {
  if (!core::recorder().wants(feature::gpu_samplers)) return;
  const auto status_of = [&](model::Features which) -> model::SourceStatus& {
    const bool is_of_stalls = core::recorder().wants(which & feature::gpu_stalls);
    return profile.caveats[is_of_stalls ? "gpu_stalls" : "gpu_metrics"];
  };
  model::SourceStatus& status = status_of(feature::gpu_samplers);
  if (state.may_have_lost_calls) {
    profile.caveats[model::gpu_source].omissions
        ["Processes whose later CUDA calls and kernels may be missing, since PC sampling failed as "
         "it started"] = 1;
  }
  if (profile.column("launches").empty()) return;
  if (!are_wanted()) return void(status = {status.failed, "cuda.counters has the GPU's counters"});
  KernelInsides kernels;
  state.pc.add_to(kernels, status.omissions);
  const std::scoped_lock lock(state.mutex);
  if (is_final) state.join.settle(gpu::realtime_ns());
  for (const auto& [symbol, kernel] : state.counted) kernels[symbol] += kernel;
  profile.insides.device = state.facts;
  for (const auto& [symbol, kernel] : kernels) {
    if (!frames.knows(symbol)) continue;
    const model::Frame frame = frames.of({.kernel = symbol});
    profile.insides.kernels[{std::string(frame.name), std::string(frame.location.file)}] += kernel;
  }
  for (const auto& [which, why] : state.failures) {
    status_of(which).state = status.failed;
    status_of(which).reason = why;
  }
  if (state.unsampled > 0)
    status.omissions["Launches on other GPUs than the one that was sampled"] =
        static_cast<double>(state.unsampled);
  if (state.paused > 1ms) {
    status.omissions
        ["Seconds for which Sonde held the program up to start and switch the GPU's samplers"] =
        std::chrono::duration<double>(state.paused).count();
  }
}

}  // namespace sonde::cuda::samplers
