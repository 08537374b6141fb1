// JSON as text. Writers build no nlohmann::json lists or objects: the destructor of those
// allocates, and so ends the host when memory is short.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace sonde::output {

/// Valid UTF-8 as a string without raw control characters. With `for_html` it can stand in a script
/// element.
std::string json_utf8_string(std::string_view valid, bool for_html = false);

/// The same of any bytes.
inline std::string json_string(std::string_view bytes, bool for_html = false) {
  return json_utf8_string(support::escape_invalid_utf8(bytes), for_html);
}

/// `null` unless it is finite.
inline std::string json_number(double value) {
  return std::isfinite(value) ? fmt::format("{:.12g}", value) : "null";
}

/// As json_number(), with every digit, and with a point or an exponent even if it is whole.
std::string json_exact_number(double value);

// Of values that are JSON already.

inline std::string json_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

/// `to_json` makes the text of each item.
std::string json_list(const auto& items, auto to_json) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? "," : "").append(to_json(item));
  text += ']';
  return text;
}

using Members = std::vector<std::pair<std::string, std::string>>;

inline std::string json_object(const Members& members) {
  std::string text = "{";
  for (const auto& [key, value] : members)
    text += fmt::format("{}{}:{}", text.size() > 1 ? "," : "", json_string(key, true), value);
  return text + '}';
}

using SortedMembers = std::map<std::string, std::string>;

std::string json_sorted_object(const SortedMembers& members);

}  // namespace sonde::output
