// Sharing CUPTI's activity API with a program that uses it too, as PyTorch's and JAX's profilers
// do. The program's calls that would disturb Sonde are redirected here, and have their effect on
// the program's records alone. Any thread may call each function.
#pragma once

#include <array>
#include <optional>

#include "sources/cuda/cupti.hpp"
#include "sources/cuda/relay.hpp"
#include "sources/gpu/timebase.hpp"

namespace sonde::cuda::sharing {

/// The kinds of record that Sonde keeps enabled. CONCURRENT_KERNEL, because KERNEL would make
/// kernels run one at a time.
inline constexpr std::array own_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                      CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                      CUPTI_ACTIVITY_KIND_MEMSET};

/// Returns CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED, and leaves CUPTI as it was, if CUPTI has
/// another client's callbacks.
CUptiResult register_callbacks(Relay::Callbacks callbacks);
/// If other callbacks have replaced Sonde's, puts Sonde's back and returns the others. It is cheap.
Relay::Callbacks restore_callbacks();

/// Redirects the program's calls.
void begin();
/// The program is exiting, so its callbacks are called only when it flushes.
void end();

// For the entry of API calls; both are cheap.
void before_launch(gpu::CorrelationId id);
void before_call();
/// A program that looked CUPTI's functions up before Sonde came calls them directly. All that shows
/// is that it has callbacks, so it gets every record, as soon as the record comes.
void adopt_unseen_client();

/// Offers the program a record. `decoded` is null for a kind that Sonde does not read.
void offer(std::span<const std::uint8_t> bytes, CUpti_ActivityKind kind,
           const gpu::Record* decoded);
void buffer_ended();
void count_dropped(std::size_t records);

/// Whether the program is collecting records now.
bool is_collecting();
/// For the records that have come so far; nothing while CUPTI has its own clock.
std::optional<gpu::Timebase> timebase();

}  // namespace sonde::cuda::sharing
