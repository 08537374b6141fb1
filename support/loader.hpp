// dlopen() and dlsym() for a guest: the program's next dlerror() does not find their failures.
// They are inlined, since the loader searches from the library that calls it.
#pragma once

#include <dlfcn.h>

namespace sonde::support {

inline void forget_loader_error() {
  ::dlerror();
  ::dlerror();  // frees the message of the first, which LeakSanitizer could report
}

[[gnu::always_inline]] inline void* open_library(const char* path, int flags) {
  void* handle = ::dlopen(path, flags);
  if (handle == nullptr) forget_loader_error();
  return handle;
}

[[gnu::always_inline]] inline void* find_symbol(void* handle, const char* name) {
  void* address = ::dlsym(handle, name);
  if (address == nullptr) forget_loader_error();
  return address;
}

}  // namespace sonde::support
