// JSON values that know their place in a file. Whatever is not as asked throws BadFile, naming it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "input/limits.hpp"

namespace sonde::input {

/// It refers to the field that it came from, which must outlive it.
class Field {
 public:
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool has(std::string_view key) const;

  [[nodiscard]] Field operator[](std::string_view key) const;
  [[nodiscard]] Field operator[](std::size_t index) const;
  /// Null if it is missing, and so with no items or members.
  [[nodiscard]] Field optional(std::string_view key) const;

  [[nodiscard]] std::size_t size() const;
  void for_items(const std::function<void(const Field&)>& visit) const;
  void for_members(const std::function<void(const std::string&, const Field&)>& visit) const;

  [[nodiscard]] std::uint64_t whole(
      std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) const;
  [[nodiscard]] std::uint64_t whole_or(std::uint64_t if_null) const {
    return is_null() ? if_null : whole();
  }
  [[nodiscard]] double number() const;
  /// A number from 0 to far more than any count.
  [[nodiscard]] double amount() const {
    if (number() < 0 || number() > 1e100) refuse("this is out of range");
    return number();
  }
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;
  /// The text, with Sonde's escapes undone.
  [[nodiscard]] std::string bytes() const;
  /// A text as it is, and any other value as JSON.
  [[nodiscard]] std::string spelled() const;

  template <class Enum>
  [[nodiscard]] Enum among(const auto& names, const std::string& name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) refuse("unknown value \"" + name.substr(0, 80) + '"');
    return static_cast<Enum>(found - names.begin());
  }
  template <class Enum>
  [[nodiscard]] Enum among(const auto& names) const {
    return among<Enum>(names, text());
  }

  [[noreturn]] void refuse(const std::string& why) const;

 private:
  friend class Document;
  Field(const nlohmann::json& value, const Field* above, std::string_view key, std::size_t index)
      : value_(value), above_(above), key_(key), index_(index) {}

  const nlohmann::json& value_;
  const Field* above_;
  std::string_view key_;  ///< null for an item of a list
  std::size_t index_;
};

/// Caliper writes `nan` and `inf`, which read as null, and may leave out the brackets around a list
/// of records.
enum class Dialect { strict, caliper };

/// Where memory is short it throws std::bad_alloc, and it needs none to be destroyed.
class Document {
 public:
  explicit Document(std::string_view text, Dialect dialect = Dialect::strict,
                    std::size_t most_depth = limit::json_depth);
  [[nodiscard]] Field top() const { return {*value_, nullptr, {}, 0}; }

 private:
  std::unique_ptr<nlohmann::json, void (*)(nlohmann::json*)> value_;
};

}  // namespace sonde::input
