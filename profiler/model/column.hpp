#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

namespace sonde::model {

/// A value for each of some paths, or records. The values lie in small pages, so that a dense
/// column costs little more than an array, and a sparse one little more than its values.
template <class Value>
class Column {
 public:
  /// Null if there is none. Adding a value may move the others.
  [[nodiscard]] const Value* find(std::size_t index) const {
    const std::size_t page = index / page_size;
    if (page >= directory_.size() || directory_[page] == 0) return nullptr;
    const auto& [present, values] = pages_[directory_[page] - 1];
    return (present >> index % page_size & 1U) != 0 ? &values[index % page_size] : nullptr;
  }

  /// `Value{}` if there is none.
  [[nodiscard]] const Value& get(std::size_t index) const {
    static const Value* const none = new Value{};
    const Value* found = find(index);
    return found != nullptr ? *found : *none;
  }

  /// Adds `Value{}` if there is none.
  Value& operator[](std::size_t index) {
    const std::size_t page = index / page_size;
    if (page >= directory_.size()) directory_.resize(page + 1);
    if (directory_[page] == 0) {
      pages_.emplace_back();
      directory_[page] = static_cast<std::uint32_t>(pages_.size());
    }
    auto& [present, values] = pages_[directory_[page] - 1];
    present |= 1U << index % page_size;
    return values[index % page_size];
  }

  void erase(std::size_t index) {
    (*this)[index] = {};
    pages_[directory_[index / page_size] - 1].first &= ~(1U << index % page_size);
  }

  /// Calls `visit(index, value)` for each value, by rising index.
  void for_each(auto visit) const {
    for (std::uint32_t index = 0; index < directory_.size() * page_size; ++index) {
      if (directory_[index / page_size] == 0) index |= page_size - 1;
      if (const Value* value = find(index)) visit(index, *value);
    }
  }

  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(pages_, [](const auto& page) { return page.first == 0; });
  }

  static auto fields(auto& self) { return std::tie(self.directory_, self.pages_); }

 private:
  static constexpr std::uint32_t page_size = 16;

  std::vector<std::uint32_t> directory_;  ///< for each page, its place in `pages_` plus 1, or 0
  std::vector<std::pair<std::uint32_t, std::array<Value, page_size>>>
      pages_;  ///< with presence bits
};

}  // namespace sonde::model
