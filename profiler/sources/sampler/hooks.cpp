#include "sources/sampler/hooks.hpp"

#include <dlfcn.h>

#include <string_view>

#include "sources/sampler/threads.hpp"
#include "sources/sampler/undisturbed.hpp"
#include "symbols/modules.hpp"

namespace sonde::sampler::hooks {
namespace {

/// Set once by install(), and called by any thread that closes a library.
constinit std::atomic<void (*)()> unloading_observer{nullptr};

void tell_observer() {
  const auto observer = unloading_observer.load();
  if (observer == nullptr || !threads::are_followed()) return;
  const Undisturbed undisturbed;
  observer();
}

// The originals are called, and their addresses never taken: in a program that is not position
// independent, such an address may lead through the very slot that is redirected.

int original_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                    void* argument) noexcept {
  return ::pthread_create(handle, attributes, routine, argument);
}

int redirected_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                      void* argument) {
  return threads::create(original_create, handle, attributes, routine, argument);
}

int redirected_close(void* library) {
  return close_library([](void* handle) { return ::dlclose(handle); }, library);
}

void* substitute_for(const char* symbol) {
  const std::string_view name = symbol;
  if (name == "pthread_create") return reinterpret_cast<void*>(redirected_create);
  if (name == "sigaltstack") return reinterpret_cast<void*>(change_signal_stack);
  return name == "dlclose" ? reinterpret_cast<void*>(redirected_close) : nullptr;
}

}  // namespace

bool is_preloaded() {
  void* program = ::dlopen(nullptr, RTLD_LAZY);
  const bool is_global = ::dlsym(program, "sonde_open_sample_listener") != nullptr;
  ::dlerror();  // or the program would find that failure
  return is_global;
}

void install(void (*around_unloading)()) {
  if (!is_preloaded()) symbols::redirect_imports(substitute_for);
  unloading_observer = around_unloading;
}

int close_library(int (*real)(void*), void* handle) {
  tell_observer();
  const int result = real(handle);
  tell_observer();
  return result;
}

int change_signal_stack(const stack_t* wanted, stack_t* before) {
  Thread* thread = threads::own();
  return thread != nullptr ? thread->change_stack(wanted, before)
                           : system_sigaltstack(wanted, before);
}

}  // namespace sonde::sampler::hooks
