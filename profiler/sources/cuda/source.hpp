// What the files of the CUDA source share. Any thread may call each function.
#pragma once

#include <unistd.h>

#include "sources/cuda/correlation_ids.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/cuda/driver.hpp"
#include "sources/gpu/attribution.hpp"
#include "sources/gpu/contexts.hpp"
#include "sources/gpu/slices.hpp"

namespace sonde::cuda {

/// All threads use the members, each of which guards itself.
struct Source {
  gpu::Attribution attribution{[](core::PathId path) { return core::recorder().parent_of(path); },
                               gpu::trace_slice};
  gpu::Contexts contexts{synchronise};
  CorrelationIds ids;
  std::atomic<bool> has_seen_context{false};
  std::atomic<bool> must_describe_devices{false};  ///< at the end of the next call
  const pid_t pid = ::getpid();  ///< in a forked child, locks may be held by threads that are gone
};

/// Set before the subscription, and never destroyed: CUPTI may call until the very end.
inline Source* source = nullptr;

// activity.cpp

/// From now on kernels, copies and memsets reach the attribution, on a thread of CUPTI's.
CUptiResult start_activity_records();
/// A buffer comes back only once all its work has finished, so in a small one few records wait.
void use_small_buffers();

enum class Flush {
  finished,    ///< buffers with a record of unfinished work stay behind
  everything,  ///< records of unfinished work come without times, unless the program wants them
};
void flush_activity_records(Flush what);

// drain.cpp

/// Waits for the `awaited` contexts, if any, and takes in the records. Other contexts are left to
/// run. It is safe even while another thread exits.
void drain(Flush what, std::optional<gpu::Contexts::Choice> awaited = gpu::Contexts::Choice{});
/// As gpu::Vendor::drain.
void drain_for_report(bool is_final);
/// The source's handler for std::atexit.
void drain_at_exit();

// devices.cpp

/// Asks the driver, which must have started, and adds the GPU to the metadata.
void describe_device(unsigned device);
/// 0 unless the GPU has been described. It calls nothing.
unsigned multiprocessors_of(unsigned device);

// problems.cpp

model::SourceStatus explain_failure_to_start(CUptiResult result);
/// Says that there is no GPU if there are signs of it; see gpu::Vendor::absence.
std::string absence_of_devices(bool has_run);

}  // namespace sonde::cuda
