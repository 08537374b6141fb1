// From an instruction of a Python code object to its function, file and line. A code object may be
// freed long before the report, so its names are copied while it is on the stack.
#pragma once

#include <string_view>

#include "sources/stacks/python_interpreter.hpp"

namespace sonde::stacks::python {

/// 0 if it cannot be read.
template <class T = std::uintptr_t>
[[gnu::always_inline]] inline T read(auto& memory, std::uintptr_t address) {
  T value{};
  memory.read(address, value);
  return value;
}

constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15U;
  return hash ^ hash >> 32U;
}

/// A line of a function in one word, which can stand among the addresses of a stack.
struct Line {
  std::uint64_t number : 24;
  std::uint64_t name : 16;  ///< in Texts
  std::uint64_t file : 16;
  std::uint64_t tag : 8 = no_address;

  static constexpr std::uint64_t no_address = 0xB7;
  static bool is_in(std::uint64_t word) { return std::bit_cast<Line>(word).tag == no_address; }
};

/// One call of a Python function.
struct Call {
  std::uintptr_t code;
  std::intptr_t instruction;  ///< in units of two bytes; negative before the first
};

/// Differs for another instruction or code object, also for one that has the address of a freed
/// one.
[[gnu::always_inline]] inline std::uint64_t key_of(Call call, const Layout& layout, auto& memory) {
  const std::uint64_t place = call.code ^ static_cast<std::uint64_t>(call.instruction) << 44U;
  const std::uintptr_t name = read(memory, call.code + layout.code.qualname);
  if (layout.code.version != 0)
    return mixed(place,
                 (name << 24U) + read<std::uint32_t>(memory, call.code + layout.code.version));
  // Before 3.12 code objects have no serial number. The name of a function has its hash, but the
  // name of a file may not, and those of generated code differ at their ends.
  const std::uintptr_t file = read(memory, call.code + layout.code.filename);
  const std::uintptr_t file_end =
      file + layout.text.ascii + read(memory, file + Layout::object_size);
  const std::uintptr_t table = read(memory, call.code + layout.code.linetable);
  const auto first_line = read<std::uint32_t>(memory, call.code + layout.code.firstlineno);
  const std::uint64_t table_bytes = read(memory, table + Layout::object_size);
  const std::uint64_t table_end = read(memory, table + Layout::bytes_content + table_bytes - 8);
  return mixed(place + read(memory, name + Layout::text_hash), read(memory, file_end - 8)) +
         mixed(table_end, table_bytes << 32U | first_line);
}

/// The names of functions and files, in UTF-8, each once. The signal handlers of all threads add to
/// it with no lock. It lies in zeroed memory, of which it touches only what it uses.
class Texts {
 public:
  /// The number of a Python string; 0 if it cannot be read, or if there is no room.
  std::uint16_t add(std::uintptr_t string, const Layout& layout, auto& memory) {
    std::uint64_t hash = 1;
    std::uint32_t bytes = 0;
    for_bytes_of(string, layout, memory, [&](char byte) { hash = mixed(hash + ++bytes, byte); });
    constexpr std::uint64_t most_tries = 64;
    for (std::uint64_t tries = 0; bytes > 0 && tries < most_tries; ++tries) {
      const auto number = static_cast<std::uint16_t>(hash + tries);
      std::uint64_t present = 0;
      if (number == 0) continue;
      if (!std::atomic_ref(entries_[number].hash).compare_exchange_strong(present, hash)) {
        if (present == hash) return number;
        continue;
      }
      const std::uint64_t begin = std::atomic_ref(used_).fetch_add(bytes);
      if (begin + bytes > characters_.size()) return 0;
      std::uint64_t at = begin;
      for_bytes_of(string, layout, memory, [&](char byte) {
        if (at < begin + bytes) characters_[at++] = byte;
      });
      std::atomic_ref(entries_[number].span) = begin << 32U | bytes;
      return number;
    }
    return 0;
  }

  /// It stays in place. Empty for a number that has no text.
  std::string_view operator[](std::uint16_t number) {
    const std::uint64_t span = std::atomic_ref(entries_[number].span);
    return {characters_.data() + (span >> 32U), static_cast<std::uint32_t>(span)};
  }

 private:
  static void for_bytes_of(std::uintptr_t string, const Layout& layout, auto& memory, auto visit) {
    constexpr std::uint64_t longest = 1024;
    const std::uint64_t length = read(memory, string + Layout::object_size);
    const unsigned state = read<std::uint8_t>(memory, string + Layout::text_state);
    const unsigned width = state >> 2U & 7U;
    const bool is_compact = (state & 0x20U) != 0;
    const bool is_ascii = (state & 0x40U) != 0;
    const std::uintptr_t first = string + (is_ascii ? layout.text.ascii : layout.text.other);
    for (std::uint64_t index = 0; is_compact && index < std::min(length, longest); ++index) {
      const std::uintptr_t at = first + index * width;
      const std::uint32_t point = width == 1   ? read<std::uint8_t>(memory, at)
                                  : width == 2 ? read<std::uint16_t>(memory, at)
                                               : read<std::uint32_t>(memory, at);
      // Python keeps a byte of a path that is not UTF-8 as the surrogate U+DC00 plus that byte.
      const bool is_byte = point < 0x80 || point >> 8U == 0xDC;
      unsigned more = is_byte ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
      visit(static_cast<char>(is_byte ? point : 0xFF80U >> more | point >> 6 * more));
      while (more-- > 0) visit(static_cast<char>(0x80U | (point >> 6 * more & 0x3FU)));
    }
  }

  struct Entry {
    std::uint64_t hash;  ///< whoever sets it copies the text
    std::uint64_t span;  ///< where the text begins, and its length; 0 until it has been copied
  };
  std::array<Entry, 1U << 16U> entries_;
  std::uint64_t used_;
  std::array<char, 4U << 20U> characters_;
};

/// Reads co_linetable, as Objects/lnotab_notes.txt (3.10) and Objects/locations.md describe it.
/// An instruction that has no line gets the line before it.
inline std::int64_t line_number_of(Call call, const Layout& layout, auto& memory) {
  constexpr std::uintptr_t longest_table = 4U << 20U;
  const std::uintptr_t table = read(memory, call.code + layout.code.linetable);
  std::uintptr_t at = table + Layout::bytes_content;
  const std::uintptr_t end =
      at + std::min(read(memory, table + Layout::object_size), longest_table);
  std::int64_t line = read<std::int32_t>(memory, call.code + layout.code.firstlineno);
  std::intptr_t passed = 0;
  for (std::uint8_t first = 0;
       passed <= call.instruction && at < end && memory.read(at++, first);) {
    if (layout.minor == 10) {
      constexpr std::int8_t no_line = -128;
      passed += first / 2;
      if (const auto step = read<std::int8_t>(memory, at++); step != no_line) line += step;
      continue;
    }
    if ((first & 0x80U) == 0) continue;  // only the first byte of an entry has this bit
    passed += (first & 7U) + 1;
    const unsigned form = first >> 3U & 15U;
    if (form == 11 || form == 12) line += form - 10;
    if (form != 13 && form != 14) continue;
    std::uint32_t step = 0;  // six bits in each byte, and the sign in the lowest
    for (unsigned shift = 0, part = 0x40; (part & 0x40U) != 0 && shift < 30; shift += 6) {
      part = read<std::uint8_t>(memory, at++);
      step |= (part & 0x3FU) << shift;
    }
    line += ((step & 1U) != 0 ? -1 : 1) * std::int64_t{step >> 1U};
  }
  return line;
}

/// Like Texts, it lies in zeroed memory, and the signal handlers of all threads share it.
class Lines {
 public:
  /// A Line, or 0 for a call that has not begun, which Python's tracebacks leave out too.
  std::uint64_t line_of(Call call, const Layout& layout, auto& memory) {
    if (layout.code.firsttraceable != 0 &&
        call.instruction < read<std::int32_t>(memory, call.code + layout.code.firsttraceable))
      return 0;
    const std::uint64_t key = key_of(call, layout, memory);
    Remembered& entry = cache_[key % cache_.size()];
    const std::uint64_t known = std::atomic_ref(entry.line);
    if (std::atomic_ref(entry.check) == (key ^ known)) return known;
    const auto text = [&](unsigned member) {
      return texts.add(read(memory, call.code + member), layout, memory);
    };
    const auto number = static_cast<std::uint64_t>(line_number_of(call, layout, memory));
    const auto line = std::bit_cast<std::uint64_t>(
        Line{number & 0xFFFFFFU, text(layout.code.qualname), text(layout.code.filename)});
    std::atomic_ref(entry.line) = line;
    std::atomic_ref(entry.check) = key ^ line;
    return line;
  }

  Texts texts;

 private:
  /// `check` is the key and the line in one, so that a torn entry matches nothing.
  struct Remembered {
    std::uint64_t check;
    std::uint64_t line;
  };
  std::array<Remembered, 1U << 13U> cache_;
};

/// CodeMap::update() sets it before the first readable interpreter, and it is never freed.
inline constinit std::atomic<Lines*> lines{nullptr};

}  // namespace sonde::stacks::python
