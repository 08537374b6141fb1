// JSON for writers that stream it, or whose shape is simple.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace sonde::output {

/// Any bytes as a string. With `for_html` it can stand in a script element.
inline std::string json_string(std::string_view bytes, bool for_html = false) {
  std::string text = "\"";
  for (const char c : support::escape_invalid_utf8(bytes)) {
    if (c == '"' || c == '\\') text += '\\';
    if (static_cast<unsigned char>(c) < 0x20 || (for_html && c == '<')) {
      text += fmt::format("\\u{:04x}", int{c});
    } else {
      text += c;
    }
  }
  return text + '"';
}

/// `null` unless it is finite.
inline std::string json_number(double value) {
  return std::isfinite(value) ? fmt::format("{:.12g}", value) : "null";
}

// Of values that are JSON already.

inline std::string json_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

using Members = std::vector<std::pair<std::string, std::string>>;

inline std::string json_object(const Members& members) {
  std::string text = "{";
  for (const auto& [key, value] : members)
    text += fmt::format("{}{}:{}", text.size() > 1 ? "," : "", json_string(key, true), value);
  return text + '}';
}

}  // namespace sonde::output
