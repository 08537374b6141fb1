// dlopen() and dlsym() for a guest: the program's next dlerror() does not find their failures.
// They are inlined, since the loader searches from the library that calls it.
#pragma once

#include <dlfcn.h>

namespace sonde::support {

[[gnu::always_inline]] inline void* open_library(const char* path, int flags) {
  void* handle = ::dlopen(path, flags);
  if (handle == nullptr) ::dlerror();
  return handle;
}

[[gnu::always_inline]] inline void* find_symbol(void* handle, const char* name) {
  void* address = ::dlsym(handle, name);
  if (address == nullptr) ::dlerror();
  return address;
}

}  // namespace sonde::support
