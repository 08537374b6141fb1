// Part of each module, in place of libstdc++'s own definitions.
#include "core/exceptions.hpp"

extern "C" {
void* __cxa_get_globals() noexcept { return sonde_detail_exceptions.state_of_thread(); }
void* __cxa_get_globals_fast() noexcept { return sonde_detail_exceptions.state_of_thread(); }
void* __cxa_allocate_exception(std::size_t bytes) noexcept {
  return sonde_detail_exceptions.allocate(bytes);
}
void __cxa_free_exception(void* exception) noexcept { sonde_detail_exceptions.free(exception); }
void* __cxa_allocate_dependent_exception() noexcept {
  return sonde_detail_exceptions.allocate_dependent();
}
void __cxa_free_dependent_exception(void* exception) noexcept {
  sonde_detail_exceptions.free_dependent(exception);
}
}
