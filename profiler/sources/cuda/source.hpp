// What the files of the CUDA source share. Any thread may call each function.
#pragma once

#include <unistd.h>

#include "sources/cuda/correlation_ids.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/cuda/driver.hpp"
#include "sources/cuda/shapes.hpp"
#include "sources/gpu/collector.hpp"
#include "sources/gpu/contexts.hpp"

namespace sonde::cuda {

/// All threads use the members, each of which guards itself.
struct Source {
  gpu::Attribution attribution{[](core::PathId path) { return core::recorder().parent_of(path); },
                               gpu::trace_slice};
  gpu::Contexts contexts{synchronise};
  CorrelationIds ids;
  Shapes shapes;
  /// By device, and 0 until it has been described. The thread that decodes records reads them.
  std::array<std::atomic<unsigned>, 256> multiprocessors{};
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

/// Waits for the `awaited` contexts, if any, and takes in the records. Other contexts are left to
/// run. It is safe even while another thread exits.
void drain(Flush what, std::optional<gpu::Contexts::Choice> awaited = gpu::Contexts::Choice{});
/// The source's handler for std::atexit.
void drain_at_exit();

// calls.cpp

/// Enables the callbacks, which the subscription passes to on_callback().
void follow_calls();
void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
/// Adds what has been seen of managed memory.
void add_managed_memory(model::Omissions& omissions);

/// The counters' gate lets in one thread at a time. begin() and end() throw std::runtime_error with
/// the reason, in words for the user.
namespace range_profiler {
/// Why no counters can be read, as far as is known without a GPU. Any thread may call it.
std::string problem();
/// The next kernel of the context runs several times over, alone, and from the same memory.
void begin(CUcontext context);
/// Nothing if no kernel ran.
std::optional<gpu::KernelCounts> end();
}  // namespace range_profiler

}  // namespace sonde::cuda
