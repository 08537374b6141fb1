#include "input/json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <istream>

#include "support/text.hpp"

namespace sonde::input {
namespace {

using Json = nlohmann::json;

/// Where a text departs from JSON in Caliper's ways.
struct Quirks {
  std::vector<std::pair<std::size_t, std::size_t>> non_finite;  ///< places and lengths
  bool is_bare_list = false;
};

/// The length of `nan`, `-inf` or the like at the start of `text`, or 0.
std::size_t non_finite_length(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  const std::string_view word = text.substr(sign, 3);
  return word == "nan" || word == "inf" || word == "NaN" ? sign + 3 : 0;
}

/// Refuses JSON that is nested too deep.
Quirks scan(std::string_view text, std::size_t most_depth) {
  Quirks quirks;
  std::size_t depth = 0;
  std::size_t deepest = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      if (c == '\\') ++at;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    } else if (c == '[' || c == '{') {
      if (depth == 0 && deepest == 1 && c == '{') quirks.is_bare_list = true;
      deepest = std::max(deepest, ++depth);
    } else if (const std::size_t length = non_finite_length(text.substr(at))) {
      quirks.non_finite.emplace_back(at, length);
      at += length - 1;
    }
    if (depth > most_depth) {
      throw BadFile(fmt::format("line {}, column {}: JSON is nested more than {} deep",
                                std::ranges::count(text.substr(0, at), '\n') + 1,
                                at - text.rfind('\n', at), most_depth));
    }
  }
  return quirks;
}

std::string with_nulls(std::string_view text, const Quirks& quirks) {
  std::string mended;
  std::size_t copied = 0;
  for (const auto& [at, length] : quirks.non_finite) {
    mended.append(text.substr(copied, at - copied)).append("null");
    copied = at + length;
  }
  return mended.append(text.substr(copied));
}

/// A stream over text that it does not copy.
class TextBuffer : public std::streambuf {
 public:
  explicit TextBuffer(std::string_view text) {
    char* start = const_cast<char*>(text.data());  // NOLINT(*-const-cast): it is only read
    setg(start, start, start + text.size());
  }

  /// Passes white space, and tells whether anything is left.
  bool has_more() {
    while (std::string_view(" \t\r\n").find(static_cast<char>(sgetc())) != std::string_view::npos)
      sbumpc();
    return gptr() < egptr();
  }

  [[nodiscard]] std::size_t line() const { return std::count(eback(), gptr(), '\n') + 1; }
};

/// The destructor of a list or an object allocates, unless it is empty, and aborts if it cannot.
void dismantle(Json& value) {  // NOLINT(misc-no-recursion): scan() has limited the depth
  if (!value.is_structured()) return;
  for (Json& item : value) dismantle(item);
  value.clear();
}

void destroy(Json* value) {
  dismantle(*value);
  delete value;
}

}  // namespace

// Json::parse() would destroy what it has built when it throws; a stream fills a value of ours.
Document::Document(std::string_view text, Dialect dialect, std::size_t most_depth)
    : value_(new Json, destroy) {
  Quirks quirks = scan(text, most_depth);
  if (dialect == Dialect::strict) quirks = {};
  const std::string mended = quirks.non_finite.empty() ? "" : with_nulls(text, quirks);
  TextBuffer buffer(mended.empty() ? text : mended);
  std::istream stream(&buffer);
  std::size_t records = 0;
  try {
    if (!quirks.is_bare_list) stream >> *value_;
    if (quirks.is_bare_list) *value_ = Json::array();
    while (quirks.is_bare_list && buffer.has_more()) {
      ++records;
      stream >> value_->emplace_back();
      if (buffer.has_more() && buffer.sgetc() == ',') buffer.sbumpc();
    }
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // after a code; it quotes any length of the file
    throw BadFile(fmt::format("{}{}", records > 0 ? fmt::format("record {}: ", records) : "",
                              what.substr(what.find(' ') + 1, 240)));
  }
  if (buffer.has_more())
    throw BadFile(fmt::format("parse error at line {}: text follows the JSON", buffer.line()));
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
bool Field::is_object() const { return value_.is_object(); }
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
