// CUPTI's callback API takes one subscriber. Sonde is that one, and passes on to a program that
// subscribes too the callbacks that the program has enabled.
#pragma once

#include <map>
#include <string>

#include "sources/cuda/cupti.hpp"

namespace sonde::cuda::subscription {

/// Above every callback id. CUDA 13 has about 830 driver calls.
constexpr CUpti_CallbackId id_limit = 2048;

using Callback = void (*)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

/// The callback runs on whichever thread calls CUDA.
CUptiResult begin(Callback callback);
/// Only if the source cannot start after all.
void cancel();
/// Sonde's callback gets the events that are followed, and no others.
void follow(CUpti_CallbackDomain domain, CUpti_CallbackId id);

using StandIns = std::map<std::string, void*, std::less<>>;

/// What the program calls in place of CUPTI's functions, by their names.
StandIns stand_ins();
/// Ends the program's subscription, as cuptiFinalize does.
void end_the_programs();

}  // namespace sonde::cuda::subscription
