// Measuring ceilings. Each is the best of several tries. Every function throws std::runtime_error.
#pragma once

#include "model/ceilings.hpp"

namespace sonde::calibrate {

/// With 1, 2, 4, ... and `most_threads` threads.
model::Ceilings measure_processor(int most_threads);

/// The one symbol of libsonde-calibrate-cuda. It measures the first GPU of each model, and none if
/// CUDA does not start.
using MeasureGpus = void(std::vector<model::Ceilings>& found);

}  // namespace sonde::calibrate
