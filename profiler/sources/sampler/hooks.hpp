// The sampler stands in front of pthread_create, sigaltstack and dlclose. `sonde run` preloads it,
// and the definitions in interposed.cpp then come first.
#pragma once

#include <csignal>

namespace sonde::sampler::hooks {

bool is_preloaded();

/// If the sampler was not preloaded, this redirects the calls of the modules that are loaded now.
/// `around_unloading` is called before and after each dlclose, and must not throw.
void install(void (*around_unloading)());

// The program's threads call the stand-ins. `real` is the function that the call would have reached
// without the sampler.
int close_library(int (*real)(void*), void* handle);
int change_signal_stack(const stack_t* wanted, stack_t* before);

}  // namespace sonde::sampler::hooks
