#include "input/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace sonde::input {
namespace {

using Json = nlohmann::json;

void check_nesting(std::string_view text) {
  std::size_t depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      if (c == '\\') ++at;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > limit::json_depth) {
      throw BadFile(fmt::format("line {}, column {}: JSON is nested more than {} deep",
                                std::ranges::count(text.substr(0, at), '\n') + 1,
                                at - text.rfind('\n', at), limit::json_depth));
    }
  }
}

}  // namespace

Document::Document(std::string_view text) {
  check_nesting(text);
  try {
    value_ = std::make_shared<const Json>(Json::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // after a code; it quotes any length of the file
    throw BadFile(std::string(what.substr(what.find(' ') + 1, 240)));
  }
}

void Field::refuse(const std::string& why) const {
  std::string place;
  for (const Field* at = this; at->above_ != nullptr; at = at->above_) {
    place.insert(0, at->key_.data() != nullptr ? fmt::format(".{}", at->key_.substr(0, 80))
                                               : fmt::format("[{}]", at->index_));
  }
  throw BadFile(place.empty() ? why
                              : fmt::format("{}: {}", place.substr(place[0] == '.' ? 1 : 0), why));
}

bool Field::is_null() const { return value_.is_null(); }
bool Field::is_number() const { return value_.is_number(); }
bool Field::is_text() const { return value_.is_string(); }
bool Field::is_list() const { return value_.is_array(); }
bool Field::has(std::string_view key) const { return value_.contains(std::string(key)); }

Field Field::optional(std::string_view key) const {
  static const Json none;
  if (!value_.is_object()) refuse("expected an object");
  const auto found = value_.find(std::string(key));
  return {found != value_.end() ? *found : none, this, key, 0};
}

Field Field::operator[](std::string_view key) const {
  const Field member = optional(key);
  if (member.is_null()) refuse(fmt::format("'{}' is missing", key));
  return member;
}

Field Field::operator[](std::size_t index) const {
  if (index >= size()) refuse(fmt::format("expected {} items or more", index + 1));
  return {value_[index], this, {}, index};
}

std::size_t Field::size() const {
  if (!is_list() && !is_null()) refuse("expected a list");
  return value_.size();
}

void Field::for_items(const std::function<void(const Field&)>& visit) const {
  for (std::size_t index = 0; index < size(); ++index) visit((*this)[index]);
}

void Field::for_members(const std::function<void(const std::string&, const Field&)>& visit) const {
  if (is_null()) return;
  if (!value_.is_object()) refuse("expected an object");
  for (const auto& [key, value] : value_.get_ref<const Json::object_t&>())
    visit(key, {value, this, key, 0});
}

std::uint64_t Field::whole(std::uint64_t most) const {
  if (!value_.is_number_unsigned()) refuse("expected a whole number, 0 or more");
  const auto value = value_.get<std::uint64_t>();
  if (value > most) refuse(fmt::format("{} is more than {}", value, most));
  return value;
}

double Field::number() const {
  if (!is_number()) refuse("expected a number");
  return value_.get<double>();
}

bool Field::boolean() const {
  if (!value_.is_boolean() && !is_null()) refuse("expected true or false");
  return value_ == true;
}

const std::string& Field::text() const {
  if (!is_text()) refuse("expected a string");
  return value_.get_ref<const std::string&>();
}

std::string Field::bytes() const { return support::unescape_bytes(text()); }

std::string Field::spelled() const { return is_text() ? text() : value_.dump(); }

}  // namespace sonde::input
