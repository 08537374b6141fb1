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

/// A word that neither Sonde nor Caliper has.
struct UnknownWord : ConfigError {
  using ConfigError::ConfigError;
};

/// A word or a query that may be right for Caliper, and that Sonde cannot follow where it stands.
struct Unsupported : ConfigError {
  using ConfigError::ConfigError;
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

/// As one word, whatever characters it has.
std::string in_quotes(std::string_view word);

/// `text` without the white space and the pair of quotes around it, if it has them.
std::string unquoted(std::string_view text);

}  // namespace sonde::config
