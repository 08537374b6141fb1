// PC samples as they come, and the modules of GPU code that give them a meaning.
#pragma once

#include <memory>

#include "sources/cuda/cubin_lines.hpp"
#include "sources/cuda/stall_blame.hpp"

namespace sonde::cuda {

struct FunctionSamples {
  std::map<std::uint64_t, Stalls> by_offset;
  double idle = 0;
};

/// By the mangled name of a function.
using ModuleSamples = std::map<std::string, FunctionSamples, std::less<>>;
using KernelInsides = std::map<std::string, inside::Kernel>;

/// Without its code, a function has only its totals.
inline void add_totals(const FunctionSamples& samples, inside::Kernel& kernel) {
  inside::Samples& all = kernel.samples[{}];
  for (const auto& [offset, stalls] : samples.by_offset) all += {stalls};
}

inline void add_lines(const FunctionSamples& samples, const Code& code, const Elf64_Sym& symbol,
                      const LineTables& tables, inside::Kernel& kernel) {
  const std::vector<Instruction> all = table_of<Instruction>(code.sections[symbol.st_shndx]);
  SampledCode function{all, code.major, std::vector<Stalls>(all.size())};
  for (const auto& [offset, stalls] : samples.by_offset) {
    const std::uint64_t at = (symbol.st_value + offset) / Instruction::size;
    if (at < all.size()) function.stalls[at] = stalls;
  }
  for (const Elf64_Sym& other : code.symbols) {
    if (other.st_shndx == symbol.st_shndx && ELF64_ST_TYPE(other.st_info) == STT_FUNC &&
        stacks::contains_any(name_at(code.names, other.st_name), {"$__internal_", "$__cuda_"})) {
      function.routines.emplace_back(other.st_value / Instruction::size,
                                     (other.st_value + other.st_size) / Instruction::size);
    }
  }
  const auto table = tables.find(symbol.st_shndx);
  function.line_of = [&](std::size_t at) {
    if (table == tables.end()) return inside::Line{};
    const auto next = table->second.upper_bound(at * Instruction::size);
    return next == table->second.begin() ? inside::Line{} : std::prev(next)->second;
  };
  if ((symbol.st_other & kernel_flag) != 0) kernel.entry = function.line_of(0);
  StallBlame(function).add_to(kernel);
}

/// Adds the samples of one module to its kernels; `image` may be empty. A device function that was
/// compiled apart counts for the kernel that calls it. Returns the samples of those that several
/// sampled kernels call.
inline double add_module(const ModuleSamples& module, std::string_view image,
                         KernelInsides& kernels) {
  const Code code = code_of(image);
  const LineTables tables = LineProgram::tables_of(code);
  std::map<std::string_view, std::uint32_t> numbers;
  for (std::uint32_t index = 0; index < code.symbols.size(); ++index) {
    const Elf64_Sym& symbol = code.symbols[index];
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx < code.sections.size())
      numbers[name_at(code.names, symbol.st_name)] = index;
  }
  double shared = 0;
  for (const auto& [name, samples] : module) {
    const auto number = numbers.find(name);
    const Elf64_Sym* symbol = number != numbers.end() ? &code.symbols[number->second] : nullptr;
    std::vector<std::string> owners{name};
    if (symbol != nullptr && (symbol->st_other & kernel_flag) == 0) {
      owners = code.kernels_calling({number->second});
      std::erase_if(owners, [&](const std::string& one) { return !module.contains(one); });
    }
    if (owners.size() != 1) {
      for (const auto& [offset, stalls] : samples.by_offset)
        shared += inside::Samples{stalls}.total();
      continue;
    }
    inside::Kernel& kernel = kernels[owners[0]];
    kernel.idle_samples += samples.idle;
    symbol != nullptr ? add_lines(samples, code, *symbol, tables, kernel)
                      : add_totals(samples, kernel);
  }
  return shared;
}

}  // namespace sonde::cuda
