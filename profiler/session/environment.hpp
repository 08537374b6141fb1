// What the profiler finds around itself.
#pragma once

#include <chrono>
#include <memory>

#include "core/gpu_source.hpp"

namespace sonde::session {

/// When the library was loaded, which stands for the start of the run.
std::chrono::system_clock::time_point load_time();

/// The metadata that every report has.
model::Metadata run_metadata();

/// Loads the CUDA source from beside this library. Never null: the listener knows its problem.
std::unique_ptr<core::GpuListener> open_gpu_listener();

}  // namespace sonde::session
