#include "core/exceptions.hpp"

#include <cxxabi.h>

extern "C" constinit const sonde::core::Exceptions sonde_detail_exceptions{
    []() noexcept -> void* { return abi::__cxa_get_globals(); }, abi::__cxa_allocate_exception,
    abi::__cxa_free_exception,
    []() noexcept -> void* { return abi::__cxa_allocate_dependent_exception(); },
    [](void* exception) noexcept {
      abi::__cxa_free_dependent_exception(static_cast<abi::__cxa_dependent_exception*>(exception));
    }};
