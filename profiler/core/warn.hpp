#pragma once

#include <cstdio>
#include <string_view>

#include "support/text.hpp"

namespace sonde::core {

/// Tells the user something in one line on stderr.
inline void warn(std::string_view message) {
  std::fprintf(stderr, "sonde: %s\n", support::printable(message).c_str());
}

}  // namespace sonde::core
