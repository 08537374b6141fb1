// The syntax of configuration strings, apart from what any word means.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::config {

/// A fault in a configuration string. The message names it.
struct ConfigError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// `name`, `name=word` or `name(text)`.
struct Item {
  std::string name;
  std::optional<std::string> value;  ///< the word without quotes, or the text verbatim
  bool in_parentheses = false;

  bool operator==(const Item&) const = default;
};

/// Splits a comma-separated list. Empty items are skipped.
std::vector<Item> parse_items(std::string_view text);

/// Splits a list that may hold plain words only.
std::vector<std::string> parse_words(std::string_view text);

/// `text` without the white space and the pair of quotes around it, if it has them.
std::string unquoted(std::string_view text);

}  // namespace sonde::config
