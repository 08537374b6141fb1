// The lines and inlined functions of an ELF file, from DWARF in it or in a separate debug file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct backtrace_state;

namespace sonde::symbols {

/// It reads the file at the first question, and never frees what it has read. A file that is
/// damaged has no lines, and in a build without libbacktrace no file has. One thread at a time may
/// use any.
class SourceLines {
 public:
  explicit SourceLines(std::string path) : path_(std::move(path)) {}
  SourceLines(const SourceLines&) = delete;

  /// Its texts stay in place.
  struct Line {
    std::string_view function;  ///< mangled, or without its namespace; empty if it is unknown
    std::string_view file;
    std::uint32_t number;
  };
  struct Symbol {
    std::string_view name;
    std::uint64_t address = 0;
  };

  /// The innermost inlined function first. Addresses are as in the file.
  std::vector<Line> lines_at(std::uint64_t address);
  /// It may come from the debug file. It has no name if there is none.
  Symbol symbol_at(std::uint64_t address);

 private:
  std::string path_;
  backtrace_state* state_ = nullptr;
};

}  // namespace sonde::symbols
