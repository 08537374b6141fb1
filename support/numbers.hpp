// Numbers from text. Unlike atof and strtod, this does not follow the locale that a host has set.
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace sonde::support {

/// Nothing unless the whole text is one finite number.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_good =
      error == std::errc() && end == text.data() + text.size() && std::isfinite(value);
  return is_good ? std::optional(value) : std::nullopt;
}

}  // namespace sonde::support
