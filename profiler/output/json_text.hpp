// JSON as text. Writers build no nlohmann::json lists or objects: the destructor of those
// allocates, and so ends the host when memory is short.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/text.hpp"

namespace sonde::output {

template <class... Values>
void append(std::string& text, fmt::format_string<Values...> format, Values&&... values) {
  fmt::memory_buffer piece;  // appending to the string itself would clear its spare room first
  fmt::format_to(fmt::appender(piece), format, std::forward<Values>(values)...);
  text.append(piece.data(), piece.size());
}

/// What to reserve for a text of so many lines. Room that stays unused costs no memory, while a
/// text that outgrows its room is for a moment there twice.
constexpr std::size_t room_for(std::size_t lines, std::size_t usual_length) {
  return lines * std::min<std::size_t>(usual_length, 256);
}

/// Adds a comma, unless a list or an object has just been opened.
inline std::string& separated(std::string& text) {
  return text.ends_with('[') || text.ends_with('{') ? text : text += ',';
}

/// Valid UTF-8 as a string without raw control characters. With `for_html` it can stand in a script
/// element.
std::string json_utf8_string(std::string_view valid, bool for_html = false);

/// The same of any bytes.
inline std::string json_string(std::string_view bytes, bool for_html = false) {
  return json_utf8_string(support::escape_invalid_utf8(bytes), for_html);
}

/// `null` unless it is finite.
inline std::string json_number(double value) {
  if (std::abs(value) < 1e12 && value == std::trunc(value))
    return std::to_string(std::llround(value));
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
  for (const auto& item : items) separated(text) += to_json(item);
  text += ']';
  return text;
}

using Members = std::vector<std::pair<std::string, std::string>>;

inline std::string json_object(const Members& members) {
  std::string text = "{";
  for (const auto& [key, value] : members)
    append(separated(text), "{}:{}", json_string(key, true), value);
  return text + '}';
}

using SortedMembers = std::map<std::string, std::string>;

/// A large value need not be copied: if it is empty in `members`, `fill` gets its key and appends
/// it.
void append_sorted_object(std::string& text, const SortedMembers& members,
                          const std::function<void(const std::string&)>& fill = {});

inline std::string json_sorted_object(const SortedMembers& members) {
  std::string text;
  append_sorted_object(text, members);
  return text;
}

}  // namespace sonde::output
