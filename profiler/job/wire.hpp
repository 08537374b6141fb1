// Values as bytes, between the ranks of one job, which run one build on one kind of processor.
// This is no stored format. A type that is more than its bytes lists its members in `fields`.
#pragma once

#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

namespace sonde::job {
namespace detail {

template <class T>
void put(const T& value, std::string& bytes) {  // NOLINT(misc-no-recursion): by type, not by data
  // Pairs first: whether one is trivially copyable can depend on a const that only the sender has.
  if constexpr (requires { value.first; }) {
    put(value.first, bytes);
    put(value.second, bytes);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { value.has_value(); }) {
    put(value.has_value(), bytes);
    if (value) put(*value, bytes);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply([&](const auto&... member) { (put(member, bytes), ...); }, T::fields(value));
  } else {
    put(value.size(), bytes);
    for (const auto& item : value) put(item, bytes);
  }
}

/// What a set or a map holds, without the const of a key.
template <class T>
struct Item : std::type_identity<typename T::value_type> {};
template <class Key, class Value, class Order>
struct Item<std::map<Key, Value, Order>> : std::type_identity<std::pair<Key, Value>> {};

template <class T>
void take(T& value, std::string_view& bytes) {  // NOLINT(misc-no-recursion)
  if constexpr (requires { value.first; }) {
    take(value.first, bytes);
    take(value.second, bytes);
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    if (bytes.size() < sizeof value) throw std::runtime_error("a rank sent too little");
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    bytes.remove_prefix(sizeof value);
  } else if constexpr (requires { value.has_value(); }) {
    bool is_there = false;
    take(is_there, bytes);
    if (is_there) take(value.emplace(), bytes);
  } else if constexpr (requires { T::fields(value); }) {
    std::apply([&](auto&... member) { (take(member, bytes), ...); }, T::fields(value));
  } else {
    std::size_t size = 0;
    take(size, bytes);
    if constexpr (requires { typename T::key_type; }) {
      for (; size > 0; --size) {
        typename Item<T>::type item{};
        take(item, bytes);
        value.insert(value.end(), std::move(item));
      }
    } else {
      if constexpr (requires { value.resize(size); }) value.resize(size);
      for (auto& item : value) take(item, bytes);
    }
  }
}

}  // namespace detail

template <class T>
std::string pack(const T& value) {
  std::string bytes;
  detail::put(value, bytes);
  return bytes;
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  detail::take(value, bytes);
  return value;
}

}  // namespace sonde::job
