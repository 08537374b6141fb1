// Sharing CUPTI's activity API with a program that uses it too, as PyTorch's and JAX's profilers
// do. The program's calls that would disturb Sonde are redirected here, and have their effect on
// the program's records alone. Any thread may call each function.
#pragma once

#include <dlfcn.h>

#include <array>
#include <bitset>
#include <optional>

#include "sources/cuda/registration.hpp"
#include "sources/cuda/samplers.hpp"
#include "sources/cuda/source.hpp"
#include "sources/cuda/subscription.hpp"
#include "sources/gpu/timebase.hpp"
#include "support/loader.hpp"

namespace sonde::cuda::sharing {

/// The kinds of record that Sonde keeps enabled. CONCURRENT_KERNEL, because KERNEL would make
/// kernels run one at a time.
inline constexpr std::array own_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                      CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                      CUPTI_ACTIVITY_KIND_MEMSET};

using Kind = CUpti_ActivityKind;
using gpu::Timebase;

/// What the program has told CUPTI. The program's threads write it, and all threads read it.
struct Program {
  Relay relay;          ///< has its own locks
  Selection selection;  ///< of Sonde's own kinds; has its own lock

  std::mutex mutex;  ///< guards other_kinds, clock and clock_since
  std::bitset<256> other_kinds;
  CUpti_TimestampCallbackFunc clock = nullptr;
  Timebase::Reading clock_since;

  std::atomic<bool> wants_own_kinds{false};
  std::atomic<bool> wants_other_kinds{false};
  std::atomic<bool> wants_every_buffer{false};  ///< full or not
  std::atomic<bool> is_unseen{false};
  std::atomic<bool> is_exiting{false};
  alignas(64) std::atomic<gpu::CorrelationId> latest_launch{0};
};
inline Program& program = *new Program;  // CUPTI may call until the very end

inline bool is_own(Kind kind) { return std::ranges::count(own_kinds, kind) > 0; }

inline void select(Kind kind, CUcontext context, bool on) {
  const std::scoped_lock lock(program.mutex);
  if (is_own(kind)) {
    std::uint32_t id = Selection::all_contexts;
    if (context != nullptr) cupti().GetContextId(context, &id);
    program.selection.set(kind, id, on, program.latest_launch);
    program.wants_own_kinds =
        std::ranges::any_of(own_kinds, [](Kind own) { return program.selection.is_on(own); });
  } else if (static_cast<std::size_t>(kind) < program.other_kinds.size()) {
    program.other_kinds[kind] = on;
    program.wants_other_kinds = program.other_kinds.any();
  }
}

inline Timebase::Reading read(CUpti_TimestampCallbackFunc clock) {
  const std::uint64_t before = gpu::realtime_ns();
  const std::uint64_t ticks = clock();
  return {ticks, before + (gpu::realtime_ns() - before) / 2};
}

// What the program calls.

inline CUptiResult register_programs(Relay::Request request, Relay::Complete complete) {
  if (request == nullptr || complete == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  program.relay.connect({request, complete});
  return CUPTI_SUCCESS;
}

/// CUPTI has only one of the two kinds of kernel record at a time, and Sonde reads either.
inline CUptiResult enable_with(Kind kind, CUcontext context, auto call) {
  constexpr Kind concurrent = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  const bool replaces = kind == CUPTI_ACTIVITY_KIND_KERNEL && !program.selection.is_on(concurrent);
  if (replaces) cupti().ActivityDisable(concurrent);
  const CUptiResult result = call();
  if (result == CUPTI_SUCCESS) select(kind, context, true);
  if (result != CUPTI_SUCCESS && replaces) cupti().ActivityEnable(concurrent);
  return result;
}

inline CUptiResult enable(Kind kind) {
  return enable_with(kind, nullptr, [&] { return cupti().ActivityEnable(kind); });
}

inline CUptiResult enable_and_dump(Kind kind) {
  return enable_with(kind, nullptr, [&] { return cupti().ActivityEnableAndDump(kind); });
}

inline CUptiResult enable_in(CUcontext context, Kind kind) {
  return enable_with(kind, context, [&] { return cupti().ActivityEnableContext(context, kind); });
}

inline CUptiResult disable_in(CUcontext context, Kind kind) {
  CUptiResult result = CUPTI_SUCCESS;
  if (!is_own(kind)) {
    result = context != nullptr ? cupti().ActivityDisableContext(context, kind)
                                : cupti().ActivityDisable(kind);
  }
  if (result == CUPTI_SUCCESS) select(kind, context, false);
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL)
    cupti().ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  return result;
}

inline CUptiResult disable(Kind kind) { return disable_in(nullptr, kind); }

inline CUptiResult flush_all(std::uint32_t flags) {
  const CUptiResult result = cupti().ActivityFlushAll(flags);
  program.relay.deliver(true);
  if ((flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0) program.selection.forget_the_past();
  return result;
}

inline CUptiResult flush_stream(CUcontext, std::uint32_t /*stream*/, std::uint32_t flags) {
  return flush_all(flags);
}

inline CUptiResult set_flush_period(std::uint32_t milliseconds) {
  program.wants_every_buffer = milliseconds > 0;
  return cupti().ActivityFlushPeriod(milliseconds);
}

inline CUptiResult take_dropped(CUcontext, std::uint32_t /*stream*/, std::size_t* dropped) {
  if (dropped == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  *dropped = program.relay.take_dropped();
  return CUPTI_SUCCESS;
}

/// Two attributes are about the buffers that CUPTI fills, which are Sonde's.
inline CUptiResult set_attribute(CUpti_ActivityAttribute attribute, std::size_t* size,
                                 void* value) {
  constexpr int per_thread_buffer = 9;  // since CUDA 12.3
  if (attribute == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER ||
      static_cast<int>(attribute) == per_thread_buffer)
    return CUPTI_SUCCESS;
  return cupti().ActivitySetAttribute(attribute, size, value);
}

inline CUpti_TimestampCallbackFunc clock_now() {
  const std::scoped_lock lock(program.mutex);
  return program.clock;
}

inline CUptiResult set_clock(CUpti_TimestampCallbackFunc clock) {
  if (clock == nullptr) return CUPTI_ERROR_INVALID_PARAMETER;
  if (clock == clock_now()) return CUPTI_SUCCESS;
  drain(Flush::finished);  // CUPTI spoils the times of work that is under way
  // Sonde's records keep the clock in use after the program has finished with it.
  if (Dl_info owner{}; ::dladdr(reinterpret_cast<void*>(clock), &owner) != 0) {
    support::open_library(owner.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
  const Timebase::Reading since = read(clock);
  const CUptiResult result = cupti().ActivityRegisterTimestampCallback(clock);
  if (result != CUPTI_SUCCESS) return result;
  const std::scoped_lock lock(program.mutex);
  program.clock = clock;
  program.clock_since = since;
  return result;
}

/// CUPTI stays attached, and forgets the program.
inline CUptiResult finalize() {
  subscription::end_the_programs();
  std::unique_lock lock(program.mutex);
  const auto kinds = program.other_kinds;
  lock.unlock();
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (kinds[kind]) disable(static_cast<Kind>(kind));
  }
  for (const Kind kind : own_kinds) disable(kind);
  if (clock_now() != nullptr) set_clock(gpu::realtime_ns);
  flush_all(0);
  program.relay.connect({});
  program.selection.clear();
  if (program.wants_every_buffer) set_flush_period(0);
  return CUPTI_SUCCESS;
}

template <std::size_t claim>
CUptiResult claim_counters(void* parameters) {
  if (!is_own_thread) samplers::give_way();
  return reinterpret_cast<CUptiResult (*)(void*)>(cupti().own_claims[claim])(parameters);
}

/// No exception may reach the program.
template <auto function, class... Arguments>
CUptiResult CUPTIAPI call_guarded(Arguments... arguments) try {
  return function(arguments...);
} catch (const std::exception&) {
  return CUPTI_ERROR_OUT_OF_MEMORY;
}

template <auto function>
void* guarded() {
  return reinterpret_cast<void*>(static_cast<decltype(function)>(call_guarded<function>));
}

inline subscription::StandIns stand_ins() {
  subscription::StandIns functions = subscription::stand_ins();
  functions.insert({{"cuptiActivityRegisterCallbacks", guarded<register_programs>()},
                    {"cuptiActivityEnable", guarded<enable>()},
                    {"cuptiActivityEnableAndDump", guarded<enable_and_dump>()},
                    {"cuptiActivityEnableContext", guarded<enable_in>()},
                    {"cuptiActivityDisable", guarded<disable>()},
                    {"cuptiActivityDisableContext", guarded<disable_in>()},
                    {"cuptiActivityFlushAll", guarded<flush_all>()},
                    {"cuptiActivityFlush", guarded<flush_stream>()},
                    {"cuptiActivityFlushPeriod", guarded<set_flush_period>()},
                    {"cuptiActivityGetNumDroppedRecords", guarded<take_dropped>()},
                    {"cuptiActivitySetAttribute", guarded<set_attribute>()},
                    {"cuptiActivityRegisterTimestampCallback", guarded<set_clock>()},
                    {"cuptiFinalize", guarded<finalize>()},
                    {Cupti::claims[0], guarded<claim_counters<0>>()},
                    {Cupti::claims[1], guarded<claim_counters<1>>()},
                    {Cupti::claims[2], guarded<claim_counters<2>>()}});
  return functions;
}

// What the rest of the source calls.

/// Redirects the program's calls.
inline void begin() {
  static const auto& functions = *new auto(stand_ins());
  for (const auto& [name, function] : functions) {
    if (cupti().find(name.c_str()) != nullptr)
      symbols::redirect_export(cupti().handle, name.c_str(), function);
  }
  if (!cupti().is_the_programs) return;  // so no module imports from it yet
  symbols::redirect_imports([](const char* name) {
    const auto found = functions.find(name);
    return found != functions.end() && cupti().find(name) != nullptr ? found->second : nullptr;
  });
}

/// The program is exiting, so its callbacks are called only when it flushes.
inline void end() { program.is_exiting = true; }

/// A program that looked CUPTI's functions up before Sonde came calls them directly. All that shows
/// is that it has callbacks, so it gets every record, as soon as the record comes.
inline void adopt_unseen_client() {
  const Relay::Callbacks callbacks = registration::restore_callbacks();
  if (callbacks.request == nullptr) return;
  program.relay.connect(callbacks);
  program.is_unseen = true;
  for (const Kind kind : own_kinds) select(kind, nullptr, true);
}

// For the entry of API calls; both are cheap.
inline void before_launch(gpu::CorrelationId id) {
  adopt_unseen_client();
  program.latest_launch.store(id, std::memory_order_relaxed);
  if (program.wants_own_kinds && !program.is_exiting) program.relay.hold_a_buffer();
}

inline void before_call() {
  if (program.wants_other_kinds && !program.is_exiting) program.relay.hold_a_buffer();
}

/// Offers the program a record. `decoded` is null for a kind that Sonde does not read.
inline void offer(std::span<const std::uint8_t> bytes, Kind kind, const gpu::Record* decoded) {
  if (!program.relay.is_connected()) return;
  if (decoded == nullptr || !is_own(kind) ||
      program.selection.wants(kind, decoded->context, decoded->id))
    program.relay.add(bytes);
}

inline void buffer_ended() {
  if (program.is_unseen) return program.relay.deliver(true);  // the program itself may be flushing
  if (!program.relay.is_connected() || program.is_exiting) return;
  program.relay.deliver(program.wants_every_buffer);
}

/// Whether the program is collecting records now.
inline bool is_collecting() { return program.wants_own_kinds || program.wants_other_kinds; }

inline void count_dropped(std::size_t records) {
  if (is_collecting()) program.relay.count_dropped(records);
}

/// For the records that have come so far; nothing while CUPTI has its own clock.
inline std::optional<gpu::Timebase> timebase() {
  std::unique_lock lock(program.mutex);
  const auto [clock, since] = std::pair(program.clock, program.clock_since);
  lock.unlock();
  return clock != nullptr ? std::optional(Timebase{since, read(clock)}) : std::nullopt;
}

}  // namespace sonde::cuda::sharing
