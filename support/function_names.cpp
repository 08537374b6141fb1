#include "support/function_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace sonde::support {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view keyword = "operator";

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The length of the operator's name that begins at `at`, such as `operator<<`; or 0.
std::size_t operator_length(std::string_view text, std::size_t at) {
  if (text[at] != 'o' || !text.substr(at).starts_with(keyword)) return 0;
  const std::string_view rest = text.substr(at + keyword.size());
  if (rest.empty() || is_in_word(rest[0]) || (at > 0 && is_in_word(text[at - 1]))) return 0;
  constexpr auto signs = std::to_array<std::string_view>(
      {"<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "->", "<", ">", ","});
  for (const std::string_view sign : signs) {
    if (rest.starts_with(sign)) return keyword.size() + sign.size();
  }
  const bool has_words = rest[0] == ' ' || rest[0] == '"';  // new, delete, a conversion, a literal
  const std::size_t end =
      has_words ? rest.find_first_of("<(") : rest.find_first_not_of("+-*/%^&|~!=");
  return keyword.size() + std::min(end, rest.size());
}

bool is_qualifier(std::string_view rest) {
  const auto is_word = [&](std::string_view word) {
    return rest.starts_with(word) && (rest.size() == word.size() || !is_in_word(rest[word.size()]));
  };
  return rest.empty() || is_word("const") || is_word("volatile") ||
         rest.substr(0, 1).find_first_of("&[<") == 0;
}

}  // namespace

std::size_t end_of_token(std::string_view name, std::size_t start) {
  std::string open;
  std::size_t at = start;
  do {
    const std::size_t length = operator_length(name, at);
    const char c = name[at];
    at += std::max<std::size_t>(length, 1);
    if (length > 0) continue;
    // Between parentheses, `<` and `>` may be comparisons.
    const bool has_angles = open.empty() || open.back() == '<';
    if (c == '(' || c == '[' || c == '{' || (c == '<' && has_angles)) {
      open += c;
    } else if (!open.empty() && (has_angles ? c == '>' : c == ')' || c == ']' || c == '}')) {
      open.pop_back();
    }
  } while (!open.empty() && at < name.size());
  return at;
}

std::string bare_name(std::string_view function) {
  std::string name;
  bool follows_lambda = false;
  for (std::size_t at = 0; at < function.size();) {
    const std::string_view token = function.substr(at, end_of_token(function, at) - at);
    at += token.size();
    if (token == " ") {
      if (!is_qualifier(function.substr(at))) name.clear();  // of the return type
      while (!name.empty() && at < function.size() &&
             (is_in_word(function[at]) || function[at] == '&'))
        ++at;
    } else if (token.find_first_of("<([{") == 0) {
      follows_lambda =
          follows_lambda || token.starts_with("{lambda") || token.starts_with("<lambda");
    } else if (token == ":") {
      if (!name.empty() && !name.ends_with("::")) name += ':';
    } else if (token != "operator()" || !follows_lambda || name.empty()) {
      name += token;
      follows_lambda = false;
    }
  }
  name.erase(name.find_last_not_of(':') + 1);
  return name.empty() ? std::string(function) : name;
}

std::string_view unqualified(std::string_view bare) {
  const std::size_t last = bare.substr(0, bare.find("operator ")).rfind("::");
  return last == npos ? bare : bare.substr(last + 2);
}

}  // namespace sonde::support
