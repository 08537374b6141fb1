// Numbering distinct values, in about eight bytes for each beyond the values themselves.
#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

namespace sonde::model {

/// An open-addressing hash table of the numbers 0, 1, 2... of items that its owner stores.
class FlatIndex {
 public:
  /// The item with this hash for whose number `matches` is true.
  [[nodiscard]] std::optional<std::uint32_t> find(std::size_t hash, auto matches) const {
    if (slots_.empty()) return std::nullopt;
    for (std::size_t slot = first_slot(hash); slots_[slot] != 0; slot = next_slot(slot)) {
      if (matches(slots_[slot] - 1)) return slots_[slot] - 1;
    }
    return std::nullopt;
  }

  /// Takes in the items below `count` that it lacks, and makes room for one more. `hash_of` gets an
  /// item's number. If memory runs out, the index is unchanged.
  void extend_to(std::size_t count, auto hash_of) {
    if (2 * (count + 1) > slots_.size()) {
      slots_ = std::vector<std::uint32_t>(std::bit_ceil(2 * (count + 1)));
      count_ = 0;
    }
    while (count_ < count) {
      std::size_t slot = first_slot(hash_of(count_));
      while (slots_[slot] != 0) slot = next_slot(slot);
      slots_[slot] = ++count_;
    }
  }

 private:
  [[nodiscard]] std::size_t first_slot(std::size_t hash) const {
    return ((hash ^ hash >> 32U) * 0x9E3779B97F4A7C15U) >> std::countl_zero(slots_.size() - 1);
  }
  [[nodiscard]] std::size_t next_slot(std::size_t slot) const {
    return (slot + 1) & (slots_.size() - 1);
  }

  std::vector<std::uint32_t> slots_;  ///< an item's number plus 1, or 0
  std::uint32_t count_ = 0;
};

struct HashOfBytes {
  template <class T>
  std::size_t operator()(const T& value) const {
    static_assert(std::has_unique_object_representations_v<T>);
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(&value), sizeof value});
  }
};

/// Numbers distinct values from 1, in the order first seen. References to the values stay valid.
/// Number 0 is a `T{}` that no search finds. A copy builds its index only when a value is looked
/// up.
template <class T, class Hash>
class Interner {
 public:
  Interner() = default;
  Interner(const Interner& other) : values(other.values) {}
  Interner(Interner&&) = default;  // NOLINT(*-noexcept-move-*): that of a deque allocates
  Interner& operator=(const Interner& other) { return *this = Interner(other); }
  Interner& operator=(Interner&&) noexcept = default;
  ~Interner() = default;

  std::optional<std::uint32_t> find(const auto& key) {
    index_.extend_to(values.size(), [&](std::uint32_t id) { return Hash{}(values[id]); });
    return index_.find(Hash{}(key), [&](std::uint32_t id) { return id > 0 && values[id] == key; });
  }

  std::uint32_t intern(const auto& key) {
    if (const auto known = find(key)) return *known;
    values.emplace_back(key);
    return static_cast<std::uint32_t>(values.size() - 1);
  }

  std::deque<T> values = std::deque<T>(1);  ///< only ever appended to

 private:
  FlatIndex index_;
};

}  // namespace sonde::model
