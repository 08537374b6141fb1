// The functions of the C library that the sampler defines; see hooks.hpp.
#include "sources/sampler/hooks.hpp"
#include "support/loader.hpp"

using namespace sonde::sampler;

namespace {

/// Any thread may store the answer, with no lock: a thread that waited at one could be holding the
/// loader's lock.
template <class Function>
Function* next_definition(std::atomic<Function*>& known, const char* name) {
  if (known == nullptr)
    known = reinterpret_cast<Function*>(sonde::support::find_symbol(RTLD_NEXT, name));
  return known;
}

constinit std::atomic<threads::Create*> next_create{nullptr};
constinit std::atomic<int (*)(void*)> next_close{nullptr};

/// So that a later call neither waits for the loader nor clears the program's dlerror().
[[gnu::constructor]] void look_up_early() {
  next_definition(next_create, "pthread_create");
  next_definition(next_close, "dlclose");
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* handle,
                                                             const pthread_attr_t* attributes,
                                                             void* (*routine)(void*),
                                                             void* argument) noexcept {
  threads::Create* next = next_definition(next_create, "pthread_create");
  return threads::create(next, handle, attributes, routine, argument);
}

extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  return hooks::close_library(next_definition(next_close, "dlclose"), handle);
}

extern "C" [[gnu::visibility("default")]] int sigaltstack(const stack_t* wanted,
                                                          stack_t* before) noexcept {
  return hooks::change_signal_stack(wanted, before);
}
