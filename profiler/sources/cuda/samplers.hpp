// Runs PC sampling and PM sampling in turns, without harm to the program. A sampler is started or
// stopped only while the GPU is idle, no graph is being captured, and no other thread is in a call
// of CUDA: CUPTI deadlocks if a launch meets such a change. Any thread may call each function.
#pragma once

#include "model/profile.hpp"
#include "sources/cuda/api_call.hpp"
#include "sources/cuda/cupti.hpp"
#include "sources/gpu/frames.hpp"

namespace sonde::cuda::samplers {

/// Around the program's outermost calls, outside their rows.
void call_begins(const ApiCall& call, const CUpti_CallbackData& info);
void call_ends();
/// At the driver's launch of a kernel or a graph, be it the outermost call or not.
void launch_begins(const ApiCall& call, const CUpti_CallbackData& info);
/// The thread's outermost call has made this context, and is ending.
void context_created(CUcontext context);
void context_destroyed(CUcontext context);

void module_loaded(std::string_view image);
void module_unloading();
void completed(const gpu::Record& record);

/// Ends the present turn, so that its samples can be had. The next launch begins another.
void rest();
/// The program wants the counters for itself, and gets them for good.
void give_way();

/// See gpu::Vendor::add_insides.
void add_to(model::Profile& profile, gpu::WorkFrames& frames, bool is_final);

}  // namespace sonde::cuda::samplers
