#include "config/grammar.hpp"

#include <fmt/core.h>

namespace sonde::config {
namespace {

constexpr std::string_view spaces = " \t\r\n\f\v";

class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  std::vector<Item> items() {
    std::vector<Item> found;
    while (skip_spaces()) {
      if (take(',')) continue;
      found.push_back(item());
      if (skip_spaces() && !take(',')) fail(at_, "expected ',' after '" + found.back().name + "'");
    }
    return found;
  }

 private:
  [[noreturn]] void fail(std::size_t where, const std::string& what) const {
    throw ConfigError(
        fmt::format("Syntax error at character {} of '{}': {}", where + 1, text_, what));
  }

  /// Returns whether anything is left.
  bool skip_spaces() {
    at_ = std::min(text_.find_first_not_of(spaces, at_), text_.size());
    return at_ < text_.size();
  }

  bool take(char wanted) {
    const bool found = skip_spaces() && text_[at_] == wanted;
    if (found) ++at_;
    return found;
  }

  Item item() {
    Item found{word("a name"), std::nullopt};
    if (take('(')) {
      found.value = balanced_text();
      found.in_parentheses = true;
    } else if (take('=')) {
      found.value = word("a value for '" + found.name + "'");
      if (take('(')) *found.value += "(" + balanced_text() + ")";
    }
    return found;
  }

  std::string word(const std::string& expected) {
    skip_spaces();
    const std::size_t start = at_;
    std::string found;
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c == ',' || c == '=' || c == '(' || c == ')' || spaces.find(c) != spaces.npos) break;
      if (c == '"') {
        found += quoted_text();
      } else {
        found += escaped_character();
      }
    }
    if (at_ == start) fail(start, "expected " + expected);
    return found;
  }

  /// The character here, or the one after a backslash. Stops on that character.
  char escaped_character() {
    if (text_[at_] == '\\' && ++at_ == text_.size()) fail(at_ - 1, "nothing follows the backslash");
    return text_[at_];
  }

  /// From an opening quote. Stops on the closing one.
  std::string quoted_text() {
    const std::size_t opening = at_;
    std::string found;
    for (++at_; at_ < text_.size(); ++at_) {
      if (text_[at_] == '"') return found;
      found += escaped_character();
    }
    fail(opening, "the quote is not closed");
  }

  /// From after an opening parenthesis to past its partner.
  std::string balanced_text() {
    const std::size_t start = at_;
    for (int depth = 1; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (c == '"') quoted_text();
      if (c == '\\') escaped_character();
      if (c == '(') ++depth;
      if (c == ')' && --depth == 0) return std::string(text_.substr(start, at_++ - start));
    }
    fail(start - 1, "the parenthesis is not closed");
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::vector<Item> parse_items(std::string_view text) { return Scanner(text).items(); }

std::vector<std::string> parse_words(std::string_view text) {
  std::vector<std::string> words;
  for (Item& item : parse_items(text)) {
    if (item.value) throw ConfigError(fmt::format("Expected a list of words, not '{}'", text));
    words.push_back(std::move(item.name));
  }
  return words;
}

std::string in_quotes(std::string_view word) {
  std::string text = "\"";
  for (const char c : word) text += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return text + '"';
}

std::string unquoted(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  const bool is_quoted = text.starts_with('"') && text.find('"', 1) == text.size() - 1;
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

}  // namespace sonde::config
