// A function that ends in a call may jump instead, and so leaves no frame. Its caller's instruction
// still names it. Only x86-64 is decoded.
#pragma once

#include <optional>

#include "symbols/symbol_table.hpp"

namespace sonde::symbols {

/// Where the instruction at an address leads, if it is `opcode` and a 32-bit displacement.
inline std::optional<std::uint64_t> branch_target([[maybe_unused]] std::string_view code,
                                                  [[maybe_unused]] std::uint64_t address,
                                                  [[maybe_unused]] char opcode) {
#if defined(__x86_64__)
  std::int32_t displacement = 0;
  if (code.size() > sizeof displacement && code[0] == opcode) {
    std::memcpy(&displacement, &code[1], sizeof displacement);
    return address + 1 + sizeof displacement + displacement;
  }
#endif
  return std::nullopt;
}

/// Null unless a function starts at the address.
inline const SymbolTable::Function* function_from(SymbolTable& table,
                                                  std::optional<std::uint64_t> address) {
  const SymbolTable::Function* function = address ? table.function_at(*address) : nullptr;
  return function != nullptr && function->address == *address ? function : nullptr;
}

/// The function of the same file that is called by the instruction whose last byte is at `address`.
inline const SymbolTable::Function* callee_at(SymbolTable& table, std::uint64_t address) {
  const std::uint64_t start = address - 4;
  return function_from(table, branch_target(table.code_at(start).first, start, '\xE8'));
}

/// The last bytes of the jumps by which a function leaves for another. Other instructions may hold
/// the same opcode, but hardly with the exact distance to a function.
inline std::vector<std::uint64_t> tail_calls_of(SymbolTable& table,
                                                const SymbolTable::Function& function) {
  const std::string_view code = table.code_at(function.address).first.substr(0, function.size);
  std::vector<std::uint64_t> jumps;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const auto target = branch_target(code.substr(at), function.address + at, '\xE9');
    if (!target || *target == function.address) continue;
    const SymbolTable::Function* other = function_from(table, target);
    if (other != nullptr ? !other->symbol.ends_with(".cold")
                         : table.code_at(*target).second.starts_with(".plt"))
      jumps.push_back(function.address + at + 4);
  }
  return jumps;
}

}  // namespace sonde::symbols
