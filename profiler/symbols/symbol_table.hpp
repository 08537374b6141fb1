// The functions of a 64-bit ELF file.
#pragma once

#include <elf.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "symbols/file_image.hpp"

namespace sonde::symbols {

/// It maps the file at once, so that the file may be deleted, and reads it only when asked. A file
/// that is missing or damaged has no functions. One thread at a time may use a table.
class SymbolTable {
 public:
  explicit SymbolTable(const std::string& path) : SymbolTable(path, FileImage(path.c_str())) {}
  SymbolTable(std::string path, FileImage image)
      : path_(std::move(path)), image_(std::move(image)) {}

  struct Function {
    std::uint64_t address = 0;  ///< as in the file
    std::uint64_t size = 0;
    std::string_view symbol;
  };

  /// Null if no symbol covers the address.
  const Function* function_at(std::uint64_t address);
  /// After function_at(): the file was written over in place, and its functions are lost.
  [[nodiscard]] bool was_rewritten() const { return was_rewritten_; }

  /// Empty if there is no such section, or if it is compressed.
  [[nodiscard]] std::string_view section(std::string_view name) const;

  /// Whether it is a program that the dynamic loader takes no part in.
  [[nodiscard]] bool is_static_program() const;

 private:
  /// Empty unless the part lies within the file.
  template <class T>
  [[nodiscard]] std::span<const T> part(std::uint64_t offset, std::uint64_t bytes) const;
  [[nodiscard]] const Elf64_Ehdr* header() const;
  [[nodiscard]] std::span<const Elf64_Shdr> sections() const;
  [[nodiscard]] std::string debug_file() const;
  void list_functions(std::vector<Function>& functions) const;
  void read();

  std::string path_;
  FileImage image_;
  std::unique_ptr<SymbolTable> debug_;
  std::vector<Function> functions_;  ///< by address
  bool is_read_ = false;
  bool was_rewritten_ = false;
};

}  // namespace sonde::symbols
