// Sharing CUPTI's activity API with a program that uses it too, as PyTorch's and JAX's profilers
// do. The program's calls that would disturb Sonde are redirected here, and have their effect on
// the program's records alone.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/relay.hpp"
#include "sources/cuda/timebase.hpp"

namespace sonde::cuda::sharing {

/// The kinds of record that Sonde keeps enabled. CONCURRENT_KERNEL, because KERNEL would make
/// kernels run one at a time.
inline constexpr std::array own_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                      CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                      CUPTI_ACTIVITY_KIND_MEMSET};

/// As Registration::begin.
CUptiResult register_callbacks(Relay::Callbacks own);
/// Redirects the program's calls. `drain` waits for the GPU and takes in its records.
void begin(std::function<void()> drain);
/// The program is exiting, so its callbacks are called only when it flushes.
void end();

// At the entry of API calls, and before Sonde flushes. They are cheap.
void before_launch(CorrelationId id);
void before_call();
void before_flush();

/// Offers the program a record. `decoded` is null for a kind that Sonde does not read.
void offer(std::span<const std::uint8_t> bytes, CUpti_ActivityKind kind, const Record* decoded);
void buffer_ended();
void count_dropped(std::size_t records);

/// Whether the program is collecting records now.
bool is_collecting();
/// For the records that have come so far; nothing while CUPTI has its own clock.
std::optional<Timebase> timebase();

}  // namespace sonde::cuda::sharing
