// The modules' copies of libstdc++ keep a thread's exceptions where libsonde's copy does. Their own
// thread-local storage would be allocated at the first throw, which ends the process if memory has
// run out; that of libsonde is there from the start. See cmake/Runtime.cmake.
#include <cxxabi.h>

extern "C" [[gnu::visibility("default")]] void* sonde_detail_exception_state() noexcept {
  return abi::__cxa_get_globals();
}
