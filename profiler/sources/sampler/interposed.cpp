// The functions of the C library that the sampler defines; see hooks.hpp.
#include <dlfcn.h>

#include <atomic>

#include "sources/sampler/hooks.hpp"
#include "sources/sampler/threads.hpp"

namespace {

/// Any thread may store the answer, with no lock: a thread that waited at one could be holding the
/// loader's lock.
void* next_definition(std::atomic<void*>& known, const char* name) {
  if (known == nullptr) known = ::dlsym(RTLD_NEXT, name);
  return known;
}

constinit std::atomic<void*> next_create{nullptr};
constinit std::atomic<void*> next_close{nullptr};

/// So that a later call neither waits for the loader nor clears the program's dlerror().
[[gnu::constructor]] void look_up_early() {
  next_definition(next_create, "pthread_create");
  next_definition(next_close, "dlclose");
}

}  // namespace

using namespace sonde::sampler;

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* handle,
                                                             const pthread_attr_t* attributes,
                                                             void* (*routine)(void*),
                                                             void* argument) noexcept {
  void* next = next_definition(next_create, "pthread_create");
  return threads::create(reinterpret_cast<decltype(&pthread_create)>(next), handle, attributes,
                         routine, argument);
}

extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  void* next = next_definition(next_close, "dlclose");
  return hooks::close_library(reinterpret_cast<int (*)(void*)>(next), handle);
}

extern "C" [[gnu::visibility("default")]] int sigaltstack(const stack_t* wanted,
                                                          stack_t* before) noexcept {
  return hooks::change_signal_stack(wanted, before);
}
