// Follows the program's CUDA calls. calls.cpp gives each call a row, and passes on what the call
// did to the other files that are named here. Each function runs on the thread that made the call.
#pragma once

#include "sources/cuda/api_call.hpp"
#include "sources/cuda/source.hpp"
#include "sources/gpu/ledger.hpp"

namespace sonde::cuda {

/// Enables the callbacks, which the subscription passes to on_callback().
void follow_calls();
void on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);
/// Adds what has been seen of managed memory. Any thread may call it.
void add_managed_memory(model::Omissions& omissions);

// arguments.cpp

/// Whether a copy or a memset has any bytes; nothing for the rarer forms.
std::optional<bool> has_bytes(const ApiCall& call, const CUpti_CallbackData& info);
/// The contexts that a call of the driver or of the runtime may destroy.
gpu::Contexts::Choice doomed_by(const ApiCall& call, const CUpti_CallbackData& info);
/// The context that cuCtxSynchronize waits for.
CUcontext awaited_by(const CUpti_CallbackData& info);

namespace allocations {
/// At the exit of a driver call that succeeded, and was not captured into a graph.
void note(std::string_view call, const CUpti_CallbackData& info);
void replay(std::span<const gpu::MemoryNode> nodes);
void forget(CUcontext context);
}  // namespace allocations

namespace counters {
// At the two ends of the driver's launch of a kernel. An end needs no begin.
void begin(core::PathId path, const CUpti_CallbackData& launch);
void end(const CUpti_CallbackData& launch);
}  // namespace counters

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

namespace graphs {
struct Graph {
  std::uint32_t id = 0;           ///< as in records; 0 if this CUPTI does not tell
  bool has_work = false;          ///< a kernel, copy or memset that every launch runs
  bool begins_with_work = false;  ///< every root is a kernel, copy or memset
  bool has_conditional = false;
  std::vector<gpu::MemoryNode> memory;  ///< in the order in which the nodes were added
};

void instantiated(CUgraphExec executable, CUgraph graph);
/// Any node of the graph may be disabled from now on.
void node_switched(CUgraphExec executable);
void destroyed(CUgraphExec executable);
/// Null for a graph that is older than the source.
std::shared_ptr<const Graph> find(CUgraphExec executable);
}  // namespace graphs

}  // namespace sonde::cuda
