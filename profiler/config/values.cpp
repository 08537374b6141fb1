#include "config/values.hpp"

#include <fmt/core.h>

#include "config/grammar.hpp"
#include "input/file.hpp"
#include "input/json.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace sonde::config {
namespace {

using analysis::NameTest;
using support::number_in;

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

/// The keys of nested objects are joined by points, and any value but a string is kept as JSON.
void flatten(const input::Field& object, const std::string& prefix, model::Metadata& found) {
  object.for_members([&](const std::string& key, const input::Field& value) {
    if (value.is_object()) return flatten(value, prefix + key + '.', found);
    found[prefix + key] = value.spelled();
  });
}

model::Metadata read_metadata_file(const std::string& path) try {
  constexpr std::size_t most_depth = 64;
  input::File file(path);
  if (file.start().find('{') != file.start().find_first_not_of(" \t\r\n"))
    throw ConfigError(fmt::format("'{}' must hold a JSON object", path));
  model::Metadata found;
  flatten(input::Document(file.rest(), input::Dialect::strict, most_depth).top(), "", found);
  return found;
} catch (const input::BadFile& error) {
  throw ConfigError(fmt::format("'{}' is not usable JSON: {}", path, error.what()));
} catch (const std::system_error& error) {
  throw ConfigError(error.what());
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

void add_metric_names(const std::string& value, model::MetricNames& metrics) {
  const std::vector<std::string> names = parse_words(value);
  if (names.empty()) throw ConfigError("expected the name of a metric, or all");
  metrics.names.insert(names.begin(), names.end());
  if (metrics.names.erase("all") > 0) metrics.all = true;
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
