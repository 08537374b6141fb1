#include "config/values.hpp"

#include <fmt/core.h>
#include <regex.h>
#include <nlohmann/json.hpp>

#include <array>
#include <fstream>
#include <memory>

#include "config/grammar.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace sonde::config {
namespace {

using analysis::NameTest;
using support::number_in;
using Json = nlohmann::json;

/// POSIX regular expressions, because std::regex overflows the stack on long names.
NameTest whole_match(const std::string& pattern) {
  auto compiled = std::make_unique<regex_t>();
  if (const int error = ::regcomp(compiled.get(), pattern.c_str(), REG_EXTENDED)) {
    std::array<char, 128> reason{};
    ::regerror(error, compiled.get(), reason.data(), reason.size());
    throw ConfigError(fmt::format("'{}' is not a regular expression: {}", pattern, reason.data()));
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

NameTest test_of(const Item& item) {
  if (!item.value) return [word = item.name](std::string_view name) { return name == word; };
  if (item.in_parentheses && item.name == "regex") return whole_match(unquoted(*item.value));
  if (!item.in_parentheses || (item.name != "match" && item.name != "startswith")) {
    throw ConfigError(fmt::format("'{}' is none of match(), startswith() and regex()", item.name));
  }
  return [words = parse_words(*item.value), whole = item.name == "match"](std::string_view name) {
    return std::ranges::any_of(
        words, [&](const auto& word) { return whole ? name == word : name.starts_with(word); });
  };
}

model::Metadata read_metadata_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw ConfigError(fmt::format("cannot read '{}'", path));
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > 64) throw std::runtime_error("it is nested more than 64 deep");
    return true;
  };
  Json root;
  try {
    root = Json::parse(file, limit_depth);
  } catch (const std::exception& error) {
    throw ConfigError(fmt::format("'{}' is not usable JSON: {}", path, error.what()));
  }
  if (!root.is_object()) throw ConfigError(fmt::format("'{}' must hold a JSON object", path));

  model::Metadata found;
  std::vector<std::pair<std::string, const Json*>> objects{{"", &root}};
  while (!objects.empty()) {
    const auto [prefix, object] = objects.back();
    objects.pop_back();
    for (const auto& [key, value] : object->items()) {
      if (value.is_object()) {
        objects.emplace_back(prefix + key + ".", &value);
      } else {
        found[prefix + key] = value.is_string() ? value.get<std::string>() : value.dump();
      }
    }
  }
  return found;
}

model::Metadata selected(const model::Metadata& all, const std::string& keys) {
  model::Metadata chosen;
  for (const std::string& key : parse_words(keys)) {
    const auto is_wanted = [&](const auto& entry) {
      return entry.first == key || entry.first.starts_with(key + ".");
    };
    if (std::ranges::none_of(all, is_wanted))
      throw ConfigError("the file has no key '" + key + "'");
    std::ranges::copy_if(all, std::inserter(chosen, chosen.end()), is_wanted);
  }
  return chosen;
}

}  // namespace

bool to_bool(const std::string& value) {
  const std::string word = support::lower_case(value);
  if (word == "true" || word == "t" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "f" || word == "no" || word == "off") return false;
  if (const auto number = number_in<long long>(word)) return *number != 0;
  throw ConfigError(fmt::format("expected true or false, not '{}'", value));
}

std::size_t to_whole(const std::string& value, long long least, long long most) {
  const long long number = number_in<long long>(value).value_or(least - 1);
  if (number >= least && number <= most) return static_cast<std::size_t>(number);
  const bool has_limit = most < std::numeric_limits<long long>::max();
  throw ConfigError(fmt::format("expected a whole number from {}{}, not '{}'", least,
                                has_limit ? fmt::format(" to {}", most) : "", value));
}

double to_share(const std::string& value) {
  std::string_view digits = value;
  digits.remove_prefix(std::min(digits.find_first_not_of(" \t+"), digits.size()));
  if (digits.ends_with('%')) digits.remove_suffix(1);
  const double percent = number_in<double>(digits).value_or(-1);
  if (percent < 0 || percent > 1e6) {
    throw ConfigError(fmt::format("expected a percentage, such as 10%, not '{}'", value));
  }
  return percent / 100;
}

std::uint64_t to_nanoseconds(const std::string& value) {
  const double seconds = number_in<double>(value).value_or(0);
  if (seconds >= 1e-6 && seconds <= 1e6) return static_cast<std::uint64_t>(seconds * 1e9);
  throw ConfigError(fmt::format("expected seconds from 0.000001 to 1000000, not '{}'", value));
}

NameTest to_name_test(const std::string& value) {
  std::vector<NameTest> tests;
  for (const Item& item : parse_items(value)) tests.push_back(test_of(item));
  if (tests.empty()) throw ConfigError("expected at least one name");
  return [tests](std::string_view name) {
    return std::ranges::any_of(tests, [&](const NameTest& test) { return test(name); });
  };
}

model::Metadata to_metadata(const std::string& value) {
  model::Metadata given;
  for (const Item& item : parse_items(value)) {
    if (!item.value) throw ConfigError(fmt::format("expected {}=VALUE", item.name));
    given[item.name] = *item.value;
  }
  if (const auto file = given.extract("file")) {
    const model::Metadata all = read_metadata_file(file.mapped());
    const auto keys = given.extract("keys");
    given.merge(keys ? selected(all, keys.mapped()) : model::Metadata(all));
  }
  return given;
}

}  // namespace sonde::config
