#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sonde::support {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// The length of the well-formed sequence (RFC 3629) that starts `bytes`, or 0.
std::size_t sequence_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (bytes.size() < length) return 0;
  if (!std::ranges::all_of(bytes.substr(1, length - 1), is_continuation)) return 0;
  const auto second = static_cast<unsigned char>(bytes[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool no_character = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
  return overlong || no_character ? 0 : length;
}

bool starts_with_escape(std::string_view text) {
  return text.size() >= 4 && text.starts_with("\\x") &&
         text.substr(2, 2).find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// `needs_escape` is asked about the text from each valid character on. Once the first byte of a
/// character is escaped, its other bytes are no valid sequence, and are escaped too.
std::string escape(std::string_view bytes, bool (*needs_escape)(std::string_view)) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = sequence_length(bytes);
    if (length == 0 || needs_escape(bytes)) {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
      bytes.remove_prefix(1);
    } else {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return text;
}

bool starts_with_control(std::string_view text) { return is_control(first_character(text).code); }

std::size_t offset_of_character(std::string_view text, std::size_t index) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    if (!is_continuation(text[offset]) && index-- == 0) return offset;
  }
  return text.size();
}

}  // namespace

std::string escape_invalid_utf8(std::string_view bytes) {
  return escape(bytes, starts_with_escape);
}

std::string printable(std::string_view bytes) {
  return escape(bytes, [](std::string_view rest) {
    return starts_with_escape(rest) || starts_with_control(rest);
  });
}

std::string without_controls(std::string_view bytes) { return escape(bytes, starts_with_control); }

Character first_character(std::string_view text) {
  const std::size_t length = sequence_length(text);
  char32_t code = static_cast<unsigned char>(text[0]);
  if (length <= 1) return {code, 1};
  code &= 0x7FU >> length;
  for (const char byte : text.substr(1, length - 1))
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  return {code, length};
}

std::string unescape_bytes(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const bool escaped = starts_with_escape(text);
    bytes += escaped ? static_cast<char>(std::stoi(std::string(text.substr(2, 2)), nullptr, 16))
                     : text[0];
    text.remove_prefix(escaped ? 4 : 1);
  }
  return bytes;
}

std::size_t character_count(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::string clip_middle(std::string_view text, std::size_t width) {
  const std::size_t length = character_count(text);
  if (length <= width) return std::string(text);
  const std::size_t kept = std::max<std::size_t>(width / 2, 1) - 1;
  return fmt::format("{}~~{}", text.substr(0, offset_of_character(text, kept)),
                     text.substr(offset_of_character(text, length - kept)));
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lowered;
}

}  // namespace sonde::support
