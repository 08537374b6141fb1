// Protocol buffers' wire format, as far as Perfetto's traces need it. With a library for it, they
// could not be written on the many clusters that lack that library.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace sonde::output {

class Protobuf {
 public:
  void varint(std::uint64_t value) {
    for (; value >= 128; value >>= 7U) bytes_.push_back(static_cast<char>(value | 128U));
    bytes_.push_back(static_cast<char>(value));
  }

  void number(std::uint32_t field, auto value) {
    varint(field << 3U);
    varint(static_cast<std::uint64_t>(value));
  }

  void fixed64(std::uint32_t field, std::uint64_t value) {
    varint(field << 3U | 1U);
    for (int byte = 0; byte < 8; ++byte, value >>= 8U) bytes_.push_back(static_cast<char>(value));
  }

  void text(std::uint32_t field, std::string_view value) {
    varint(field << 3U | 2U);
    varint(value.size());
    bytes_.append(value);
  }

  /// `fill` adds the fields of the inner message.
  void message(std::uint32_t field, const auto& fill) {
    varint(field << 3U | 2U);
    bytes_.push_back(0);
    const std::size_t start = bytes_.size();
    fill();
    const std::size_t end = bytes_.size();
    const std::size_t length = end - start;
    bytes_[start - 1] = static_cast<char>(length < 128 ? length : length | 128U);
    if (length < 128) return;
    varint(length >> 7U);
    std::rotate(bytes_.begin() + start, bytes_.begin() + end, bytes_.end());
  }

  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), bytes_.size()}; }
  void clear() { bytes_.clear(); }

 private:
  fmt::memory_buffer bytes_;
};

}  // namespace sonde::output
