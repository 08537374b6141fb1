// The source lines of GPU code, from its DWARF line table. CUPTI tells only the innermost line,
// which for an atomicAdd lies in CUDA's headers. The calls that it was inlined through are in an
// opcode of NVIDIA's own, which libbacktrace skips.
#pragma once

#include <filesystem>
#include <utility>

#include "model/insides.hpp"
#include "sources/cuda/cubin.hpp"
#include "sources/stacks/origin.hpp"

namespace sonde::cuda {

/// For each section of code, the user's line from each offset on.
using LineTables = std::map<std::size_t, std::map<std::uint64_t, model::inside::Line>>;

class LineProgram {
 public:
  /// What it cannot read gets no lines.
  static LineTables tables_of(const Code& code) {
    LineProgram program(code);
    while (!program.rest_.empty()) program.read_unit();
    return std::move(program.tables_);
  }

 private:
  struct File {
    std::string path;
    bool is_users = false;
  };
  struct State {
    std::size_t section = 0;
    std::uint64_t address = 0;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    std::uint64_t caller = 0;  ///< the row of the call that this code is inlined at, from 1
  };

  explicit LineProgram(const Code& code) : code_(code), rest_(code.lines) {}

  std::string_view take(std::uint64_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::uint64_t whole(std::size_t bytes) {
    std::uint64_t value = 0;
    take(bytes).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 57; shift += 7) {
      const std::uint64_t byte = whole(1);
      value |= (byte & 0x7fU) << shift;
      if (byte < 0x80) return is_signed && byte >= 0x40 ? value - (128ULL << shift) : value;
    }
    return value;
  }
  std::string_view text() {
    const std::string_view found = take(rest_.find('\0'));
    take(1);
    return found;
  }

  static bool is_users(const std::string& path) {
    using stacks::contains_any;
    const bool is_of_toolkit = contains_any(path, {"/cuda/", "/cuda-", "/nvidia/", "/targets/"}) &&
                               contains_any(path, {"/include/"});
    return !is_of_toolkit && !path.starts_with("/usr/include/") &&
           !contains_any(path, {"/desul/"}) &&
           stacks::origin_of_function("", path) == stacks::Origin::user;
  }

  void read_files() {
    std::vector<std::filesystem::path> folders(1);
    for (std::string_view name = text(); !name.empty(); name = text()) folders.emplace_back(name);
    files_.assign(1, {});
    for (std::string_view name = text(); !name.empty(); name = text()) {
      const std::uint64_t folder = leb128();
      const std::string path =
          (folders[folder < folders.size() ? folder : 0] / name).lexically_normal();
      files_.push_back({path, is_users(path)});
      leb128();  // its time
      leb128();  // its size
    }
  }

  void read_unit() {
    const std::string_view unit = take(whole(4));
    const std::string_view after = std::exchange(rest_, unit);
    if (const std::uint64_t version = whole(2); version == 2 || version == 3) {
      const std::uint64_t header_bytes = whole(4);
      const std::string_view program = part(rest_, header_bytes, rest_.size());
      step_ = whole(1);
      whole(1);
      line_base_ = static_cast<std::int8_t>(whole(1));  // NOLINT(bugprone-signed-char-misuse)
      line_range_ = std::max<std::uint64_t>(whole(1), 1);
      operand_counts_ = take(std::max<std::uint64_t>(whole(1), 1) - 1);
      read_files();
      for (rest_ = program; !rest_.empty();) run(whole(1));
    }
    rest_ = after;
  }

  void run(std::uint64_t opcode) {
    enum : std::uint8_t {
      extended,
      copy,
      advance_pc,
      advance_line,
      set_file,
      add_pc = 8,
      fixed_pc
    };
    const std::uint64_t first_special = operand_counts_.size() + 1;
    if (opcode >= first_special) {
      state_.address += (opcode - first_special) / line_range_ * step_;
      state_.line += line_base_ + (opcode - first_special) % line_range_;
      return add_row();
    }
    switch (opcode) {
      case extended:
        return run_extended(take(leb128()));
      case copy:
        return add_row();
      case advance_pc:
        return void(state_.address += leb128() * step_);
      case advance_line:
        return void(state_.line += leb128(true));
      case set_file:
        return void(state_.file = leb128());
      case add_pc:
        return void(state_.address += (255 - first_special) / line_range_ * step_);
      case fixed_pc:
        return void(state_.address += whole(2));
      default:
        for (char left = operand_counts_[opcode - 1]; left > 0; --left) leb128();
    }
  }

  void run_extended(std::string_view operation) {
    enum : std::uint8_t { end_sequence = 1, set_address, inlined_call = 0x90 };
    const std::string_view after = std::exchange(rest_, operation);
    const std::uint64_t opcode = whole(1);
    if (opcode == end_sequence) {
      state_ = {};
      rows_.clear();
    } else if (opcode == set_address) {
      const auto found = code_.line_symbols.find(rest_.data() - code_.lines.data());
      state_.address = whole(8);
      if (found != code_.line_symbols.end() && found->second.first < code_.symbols.size()) {
        const Elf64_Sym& symbol = code_.symbols[found->second.first];
        state_.section = symbol.st_shndx;
        state_.address += symbol.st_value + found->second.second;
      }
    } else if (opcode == inlined_call) {
      state_.caller = leb128();
    }
    rest_ = after;
  }

  void add_row() {
    const File& file = files_[state_.file < files_.size() ? state_.file : 0];
    const bool has_caller = state_.caller > 0 && state_.caller <= rows_.size();
    Row row{state_.file < files_.size() ? state_.file : 0, static_cast<std::uint32_t>(state_.line)};
    if (!file.is_users && has_caller && files_[rows_[state_.caller - 1].first].is_users)
      row = rows_[state_.caller - 1];
    rows_.push_back(row);
    tables_[state_.section][state_.address] = {files_[row.first].path, row.second};
  }

  using Row = std::pair<std::size_t, std::uint32_t>;  ///< a file and a line

  const Code& code_;
  std::string_view rest_;
  LineTables tables_;
  // Of the present unit:
  std::uint64_t step_ = 1;
  int line_base_ = 0;
  std::uint64_t line_range_ = 1;
  std::string_view operand_counts_;
  std::vector<File> files_;
  State state_;
  std::vector<Row> rows_;  ///< of the present sequence, each with the user's line
};

}  // namespace sonde::cuda
