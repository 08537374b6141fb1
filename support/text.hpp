// Arbitrary bytes as text that is safe to store and to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sonde::support {

/// Valid UTF-8 from any bytes, without loss. A byte that is not part of a UTF-8 sequence becomes
/// `\xNN`, and so does a backslash that would otherwise read as the start of such an escape.
std::string escape_invalid_utf8(std::string_view bytes);

/// The inverse of escape_invalid_utf8().
std::string unescape_bytes(std::string_view text);

/// As escape_invalid_utf8(), with control characters escaped too: one line for a terminal.
std::string printable(std::string_view bytes);

/// As printable(), for a message of which some parts may have been escaped already.
std::string without_controls(std::string_view bytes);

struct Character {
  char32_t code;
  std::size_t length;  ///< in bytes
};

/// Of valid UTF-8 that is not empty.
Character first_character(std::string_view text);

/// Whether a terminal would obey a character rather than show it: the C0 and C1 controls, DEL, the
/// separators of lines, and the overrides of the direction of writing.
constexpr bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// The number of characters in valid UTF-8.
std::size_t character_count(std::string_view text);

/// Valid UTF-8 cut to `width` characters by putting `~~` in place of its middle.
std::string clip_middle(std::string_view text, std::size_t width);

/// `text` in ASCII lower case.
std::string lower_case(std::string_view text);

}  // namespace sonde::support
