// CUPTI's callback API takes one subscriber. Sonde is that one, and passes on to a program that
// subscribes too the callbacks that the program has enabled.
#pragma once

#include <map>
#include <string>

#include "sources/cuda/cupti.hpp"

namespace sonde::cuda::subscription {

/// Above every callback id. CUDA 13 has about 830 driver calls.
constexpr CUpti_CallbackId id_limit = 2048;

CUptiResult begin(CUpti_CallbackFunc callback, void* data);
/// Only if the source cannot start after all.
void cancel();
/// The callback gets those that are followed, and no others.
void follow(CUpti_CallbackDomain domain, CUpti_CallbackId id);

using StandIns = std::map<std::string, void*, std::less<>>;

/// What the program calls in place of CUPTI's functions, by their names.
StandIns stand_ins();
/// As cuptiFinalize does.
void end_the_programs();

}  // namespace sonde::cuda::subscription
