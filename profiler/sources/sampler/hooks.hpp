// The sampler stands in front of pthread_create, sigaltstack and dlclose. `sonde run` preloads it,
// and the definitions in interposed.cpp then come first. The program's threads call the stand-ins.
#pragma once

#include <dlfcn.h>

#include "sources/sampler/threads.hpp"
#include "support/loader.hpp"
#include "symbols/modules.hpp"

namespace sonde::sampler::hooks {

/// Set once by install(), and called by any thread that closes a library.
inline constinit std::atomic<void (*)()> unloading_observer{nullptr};

/// `real` is the function that the call would have reached without the sampler.
inline int close_library(int (*real)(void*), void* handle) {
  const auto tell_observer = [] {
    const auto observer = unloading_observer.load();
    if (observer == nullptr || threads::is_forked_child) return;
    const stacks::Undisturbed undisturbed;
    observer();
  };
  tell_observer();
  const int result = real(handle);
  tell_observer();
  return result;
}

inline int change_signal_stack(const stack_t* wanted, stack_t* before) {
  Thread* thread = threads::own();
  if (thread == nullptr) return system_sigaltstack(wanted, before);
  return thread->change_stack(wanted, before);
}

// The originals are called, and their addresses never taken: in a program that is not position
// independent, such an address may lead through the very slot that is redirected.

inline int original_create(pthread_t* handle, const pthread_attr_t* attributes,
                           void* (*routine)(void*), void* argument) noexcept {
  return ::pthread_create(handle, attributes, routine, argument);
}

inline int redirected_create(pthread_t* handle, const pthread_attr_t* attributes,
                             void* (*routine)(void*), void* argument) {
  return threads::create(original_create, handle, attributes, routine, argument);
}

inline int redirected_close(void* library) {
  return close_library([](void* handle) { return ::dlclose(handle); }, library);
}

inline bool is_preloaded() {
  const void* global =
      support::find_symbol(support::open_library(nullptr, RTLD_LAZY), "sonde_open_collector");
  return symbols::linkage_at(&unloading_observer)->holds(global);  // other sources have one too
}

inline void* substitute_for(const char* symbol) {
  const std::string_view name = symbol;
  if (name == "pthread_create") return reinterpret_cast<void*>(redirected_create);
  if (name == "sigaltstack") return reinterpret_cast<void*>(change_signal_stack);
  return name == "dlclose" ? reinterpret_cast<void*>(redirected_close) : nullptr;
}

/// If the sampler was not preloaded, this redirects the calls of the modules that are loaded now.
/// `around_unloading` is called before and after each dlclose, and must not throw.
inline void install(void (*around_unloading)()) {
  if (!is_preloaded()) symbols::redirect_imports(substitute_for);
  unloading_observer = around_unloading;
}

}  // namespace sonde::sampler::hooks
