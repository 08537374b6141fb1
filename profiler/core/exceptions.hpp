// Each of Sonde's libraries has a copy of libstdc++ (see cmake/Runtime.cmake), but the modules keep
// their exceptions where libsonde does. When memory has run out, a module could not allocate its
// thread-local storage at its first throw, and libsonde could not free what lies in the module's
// emergency pool.
#pragma once

#include <cstddef>

namespace sonde::core {

/// libsonde's functions of the C++ ABI.
struct Exceptions {
  void* (*state_of_thread)() noexcept;
  void* (*allocate)(std::size_t bytes) noexcept;
  void (*free)(void* exception) noexcept;
  void* (*allocate_dependent)() noexcept;
  void (*free_dependent)(void* exception) noexcept;
};

}  // namespace sonde::core

extern "C" [[gnu::visibility("default")]] const sonde::core::Exceptions sonde_detail_exceptions;
