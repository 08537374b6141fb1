// Follows the program's CUDA calls: gives each a row, and tells the other parts what it did.
#pragma once

#include <unistd.h>

#include <functional>

#include "sources/cuda/allocations.hpp"
#include "sources/cuda/api_call.hpp"
#include "sources/cuda/contexts.hpp"
#include "sources/cuda/counters.hpp"
#include "sources/cuda/graphs.hpp"

namespace sonde::cuda {

/// Thread-safe.
class Calls {
 public:
  struct Hooks {
    std::function<void()> context_found;
    std::function<void(unsigned device)> look_at_gpu;
    std::function<void(Contexts::Choice)> before_destruction;
  };

  Calls(Attribution& attribution, Contexts& contexts, Hooks hooks)
      : attribution_(attribution), contexts_(contexts), hooks_(std::move(hooks)) {}

  /// The subscription's callback, with this object as its data.
  static void CUPTIAPI callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void* data);
  /// Enables the callbacks.
  void follow();

  /// At the end of the next call.
  void look_at_gpus_again() { must_look_ = true; }

  /// Adds what has been seen of managed memory.
  void add_omissions(model::Omissions& omissions) const;

 private:
  void note_resource(CUpti_CallbackId event, const CUpti_ResourceData& resource);
  void note_context(CUcontext context);
  void enter(const ApiCall& call, const CUpti_CallbackData& info);
  void note_replay(const ApiCall& call, const CUpti_CallbackData& info);
  void leave(const ApiCall& call, const CUpti_CallbackData& info);
  void take_effect(const ApiCall& call, const CUpti_CallbackData& info);
  void expect_record(const CUpti_CallbackData& info);
  void note_wait(const ApiCall& call, const CUpti_CallbackData& info);

  Attribution& attribution_;
  Contexts& contexts_;
  Hooks hooks_;
  std::vector<ApiCall> runtime_calls_;
  std::vector<ApiCall> driver_calls_;
  Allocations allocations_;
  Graphs graphs_;
  Counters counters_{attribution_};
  std::atomic<bool> must_look_{false};
  std::atomic<std::uint64_t> managed_bytes_{0};
  std::atomic<std::uint64_t> prefetches_{0};
  pid_t pid_ = ::getpid();  ///< in a forked child, locks may be held by threads that are gone
};

}  // namespace sonde::cuda
