// The one kind of damaged DWARF that libbacktrace does not refuse.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace sonde::symbols {

/// Whether a header in `.debug_line` has 0 as its maximum_operations_per_instruction or its
/// line_range (DWARF 5, section 6.2.4). libbacktrace divides by both, which would end the host.
inline bool has_zero_divisor(std::string_view section) {
  const auto number_at = [&](std::size_t offset, std::size_t bytes) {
    std::uint64_t value = 0;
    if (offset + bytes <= section.size()) std::memcpy(&value, &section[offset], bytes);
    return value;
  };
  while (number_at(0, 4) != 0) {
    const bool is_dwarf64 = number_at(0, 4) == 0xFFFF'FFFF;
    const std::size_t start = is_dwarf64 ? 12 : 4;
    const std::uint64_t length = is_dwarf64 ? number_at(4, 8) : number_at(0, 4);
    const std::uint64_t version = number_at(start, 2);
    // Past the version, the sizes of an address, header_length and minimum_instruction_length.
    const std::size_t operations = start + (version >= 5 ? 4 : 2) + (is_dwarf64 ? 8 : 4) + 1;
    const std::size_t line_range = operations + (version >= 4 ? 3 : 2);
    if ((version >= 4 && number_at(operations, 1) == 0) || number_at(line_range, 1) == 0)
      return true;
    if (length > section.size() - start) break;  // libbacktrace refuses it
    section.remove_prefix(start + length);
  }
  return false;
}

}  // namespace sonde::symbols
