// This uses libstdc++'s breadth-first matcher. Its default one recurses for each character of a
// name, and glibc's takes exponential time and memory to compile some short expressions. So glibc's
// gets only those with a back-reference or a word boundary, which no other matcher here has.

// The breadth-first matcher still recurses along the states between two characters.
#define _GLIBCXX_REGEX_STATE_LIMIT 5000

#include "config/values.hpp"

#include <fmt/core.h>
#include <regex.h>

#include <array>
#include <memory>
#include <regex>

#include "config/grammar.hpp"
#include "support/text.hpp"

namespace sonde::config {
namespace {

// The compiler recurses for each term of an alternative and for each level of parentheses. With
// these limits it needs about 250 kB of stack at most.
constexpr std::size_t most_bytes = 8192;
constexpr std::size_t most_terms = 1000;
constexpr std::size_t most_depth = 64;

[[noreturn]] void refuse(std::string_view pattern, std::string_view why) {
  throw ConfigError(fmt::format("'{}' is not a regular expression that Sonde can use: {}",
                                support::clip_middle(pattern, 80), why));
}

/// Of the bracket expression, such as `[^]a[:digit:]]`, that starts `text`.
std::size_t bracket_length(std::string_view text) {
  std::size_t at = text.starts_with("[^") ? 2 : 1;
  for (const std::size_t first = at; at < text.size(); ++at) {
    if (text[at] == ']' && at > first) return at + 1;
    for (const std::string_view ends : {"[::]", "[==]", "[..]"}) {
      if (text.substr(at).starts_with(ends.substr(0, 2)))
        at = std::min(text.find(ends.substr(2), at + 2), text.size() - 1);
    }
  }
  return text.size();
}

/// In POSIX's own terms, which lack the escapes that GNU adds.
std::string spell_escape(char escaped) {
  if (escaped == 'w' || escaped == 'W') return escaped == 'w' ? "[_[:alnum:]]" : "[^_[:alnum:]]";
  if (escaped == 's' || escaped == 'S') return escaped == 's' ? "[[:space:]]" : "[^[:space:]]";
  const bool is_special = std::string_view(".[\\()*+?{|^$").find(escaped) != std::string_view::npos;
  return is_special ? std::string{'\\', escaped} : std::string{escaped};
}

bool has_huge_count(std::string_view counts) {
  int digits = 0;
  for (const char one : counts) {
    digits = one >= '0' && one <= '9' ? digits + 1 : 0;
    if (digits > 9) return true;
  }
  return false;
}

struct Checked {
  std::string plain;         ///< in POSIX's terms
  bool needs_glibc = false;  ///< `plain` then has a letter for each escape that POSIX lacks
};

Checked checked(std::string_view pattern) {
  if (pattern.size() > most_bytes)
    refuse(pattern, fmt::format("it is longer than {} bytes", most_bytes));
  std::string plain;
  bool needs_glibc = false;
  std::size_t terms = 0;
  std::vector<std::size_t> terms_before;  // each open parenthesis
  for (std::string_view rest = pattern; !rest.empty();) {
    const bool is_escape = rest[0] == '\\' && rest.size() > 1;
    const std::size_t length = rest[0] == '[' ? bracket_length(rest) : is_escape ? 2 : 1;
    if (rest[0] == '|' || rest[0] == ')') terms = terms_before.empty() ? 0 : terms_before.back();
    if (rest[0] == ')' && !terms_before.empty()) terms_before.pop_back();
    if (++terms > most_terms)
      refuse(pattern, fmt::format("it has more than {} terms in a row", most_terms));
    if (rest[0] == '(') terms_before.push_back(terms);
    if (terms_before.size() > most_depth)
      refuse(pattern, fmt::format("it is nested more than {} deep", most_depth));
    plain += is_escape ? spell_escape(rest[1]) : std::string(rest.substr(0, length));
    if (is_escape && std::string_view("123456789bB<>`'").find(rest[1]) != rest.npos)
      needs_glibc = true;
    // glibc recurses without end on some of these, such as (|)(\1\1)*.
    const bool may_repeat = !terms_before.empty() || rest.find_first_of("*+?{", length) == length;
    if (is_escape && rest[1] >= '1' && rest[1] <= '9' && may_repeat)
      refuse(pattern, "a back-reference may not be repeated or stand in parentheses");
    // libstdc++ lets a count overflow, and would take {4294967297} for {1}.
    if (rest[0] == '{' && has_huge_count(rest.substr(0, rest.find('}'))))
      refuse(pattern, "it is too large once its repetitions are written out");
    if (rest.starts_with("{,")) plain += '0';
    rest.remove_prefix(length);
  }
  return {plain, needs_glibc};
}

analysis::NameTest whole_match_by_glibc(const std::string& pattern) {
  auto compiled = std::make_unique<regex_t>();
  if (const int error = ::regcomp(compiled.get(), pattern.c_str(), REG_EXTENDED)) {
    std::array<char, 128> reason{};
    ::regerror(error, compiled.get(), reason.data(), reason.size());
    refuse(pattern, reason.data());
  }
  const std::shared_ptr<regex_t> regex(compiled.release(), [](regex_t* owned) {
    ::regfree(owned);
    delete owned;
  });
  return [regex](std::string_view name) {
    regmatch_t match{};
    return ::regexec(regex.get(), std::string(name).c_str(), 1, &match, 0) == 0 &&
           match.rm_so == 0 && static_cast<std::size_t>(match.rm_eo) == name.size();
  };
}

}  // namespace

analysis::NameTest whole_match(const std::string& pattern) try {
  namespace syntax = std::regex_constants;
  const auto regex = std::make_shared<std::regex>();
  regex->imbue(std::locale::classic());
  const auto [plain, needs_glibc] = checked(pattern);
  // For glibc's sake too: this refuses repetitions that would be too large when written out.
  regex->assign(plain, syntax::extended | syntax::nosubs | syntax::__polynomial);
  if (needs_glibc) return whole_match_by_glibc(pattern);
  return
      [regex](std::string_view name) { return std::regex_match(name.begin(), name.end(), *regex); };
} catch (const std::regex_error& error) {
  const bool is_large = error.code() == std::regex_constants::error_space;
  refuse(pattern, is_large ? "it is too large once its repetitions are written out" : error.what());
}

}  // namespace sonde::config
