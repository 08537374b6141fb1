// Values as bytes, between the ranks of one job, which run one build on one kind of processor.
// This is no stored format.
#pragma once

#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "model/sheet.hpp"
#include "model/trace.hpp"

namespace sonde::job {
namespace detail {

template <class T, class Plain>
concept Is = std::is_same_v<std::remove_const_t<T>, Plain>;

// The members of each value that is more than its bytes. A new member does not compile until it is
// named here.
auto members(Is<model::Frame> auto& v) {
  auto& [a, b] = v;
  return std::tie(a, b);
}
auto members(Is<model::Stack> auto& v) {
  auto& [a, b] = v;
  return std::tie(a, b);
}
auto members(Is<model::GpuActivity> auto& v) {
  auto& [a, b, c, d] = v;
  return std::tie(a, b, c, d);
}
auto members(Is<model::Row> auto& v) {
  auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o] = v;
  return std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o);
}
auto members(Is<model::Omission> auto& v) {
  auto& [a, b] = v;
  return std::tie(a, b);
}
auto members(Is<model::Caveats> auto& v) {
  auto& [a, b, c, d, e, f, g, h, i] = v;
  return std::tie(a, b, c, d, e, f, g, h, i);
}
auto members(Is<model::Profile> auto& v) {
  auto& [a, b, c, d, e, f, g] = v;
  return std::tie(a, b, c, d, e, f, g);
}
auto members(Is<model::Entry> auto& v) {
  auto& [a, b, c, d, e, f, g] = v;
  return std::tie(a, b, c, d, e, f, g);
}
auto members(Is<model::Finding> auto& v) {
  auto& [a, b, c, d, e, f, g] = v;
  return std::tie(a, b, c, d, e, f, g);
}
auto members(Is<model::Sheet> auto& v) {
  auto& [a, b, c, d, e, f, g, h] = v;
  return std::tie(a, b, c, d, e, f, g, h);
}
auto members(Is<model::SliceName> auto& v) {
  auto& [a, b] = v;
  return std::tie(a, b);
}
auto members(Is<model::Track> auto& v) {
  auto& [a, b] = v;
  return std::tie(a, b);
}
auto members(Is<model::TraceHeader> auto& v) {
  auto& [a, b, c, d] = v;
  return std::tie(a, b, c, d);
}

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
  } else if constexpr (requires { value.size(); }) {
    put(value.size(), bytes);
    for (const auto& item : value) put(item, bytes);
  } else {
    std::apply([&](const auto&... member) { (put(member, bytes), ...); }, members(value));
  }
}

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
  } else if constexpr (requires { value.size(); }) {
    std::size_t size = 0;
    take(size, bytes);
    for (value.clear(); size > 0; --size) {
      if constexpr (requires { typename T::mapped_type; }) {
        std::pair<typename T::key_type, typename T::mapped_type> item;
        take(item, bytes);
        value.insert(value.end(), std::move(item));
      } else {
        value.push_back({});
        take(value.back(), bytes);
      }
    }
  } else {
    std::apply([&](auto&... member) { (take(member, bytes), ...); }, members(value));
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
