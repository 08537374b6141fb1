// Amounts in the unit that suits them, for sentences.
#pragma once

#include <fmt/core.h>

#include <string>

namespace sonde::support {

inline std::string as_time(double ns) {
  if (ns >= 1e11) return fmt::format("{:.0f} s", ns / 1e9);
  if (ns >= 1e8) return fmt::format("{:.3g} s", ns / 1e9);
  if (ns >= 1e5) return fmt::format("{:.3g} ms", ns / 1e6);
  return ns >= 500 ? fmt::format("{:.3g} us", ns / 1e3) : fmt::format("{:.0f} ns", ns);
}

inline std::string as_size(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.1f} GB", bytes / 1e9);
  if (bytes >= 1e6) return fmt::format("{:.1f} MB", bytes / 1e6);
  return bytes >= 1e3 ? fmt::format("{:.1f} kB", bytes / 1e3) : fmt::format("{:.0f} bytes", bytes);
}

}  // namespace sonde::support
