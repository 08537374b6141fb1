#pragma once

#include <exception>
#include <new>

namespace sonde::support {

/// For the user, to whom the what() of std::bad_alloc says little.
inline const char* reason_of(const std::exception& error) noexcept {
  const bool is_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return is_of_memory ? "there is not enough memory" : error.what();
}

}  // namespace sonde::support
