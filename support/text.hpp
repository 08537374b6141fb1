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

/// The number of characters in valid UTF-8.
std::size_t character_count(std::string_view text);

/// Valid UTF-8 cut to `width` characters by putting `~~` in place of its middle.
std::string clip_middle(std::string_view text, std::size_t width);

/// `text` in ASCII lower case.
std::string lower_case(std::string_view text);

}  // namespace sonde::support
