// Usage: blame_cubin CUBIN KERNEL
// Gives each instruction of a kernel a sample, and one that waits for a result a stall too. Prints
// the line, the operation and the stalls for memory that each is charged with.
#include <fstream>
#include <iostream>
#include <sstream>

#include "sources/cuda/sampled_code.hpp"

int main(int argc, char** argv) try {
  using namespace sonde::cuda;
  if (argc != 3) return 2;
  std::ostringstream file;
  file << std::ifstream(argv[1]).rdbuf();
  const std::string image = file.str();
  const Code code = code_of(image);
  ModuleSamples module;
  FunctionSamples& samples = module[argv[2]];
  for (const Elf64_Sym& symbol : code.symbols) {
    if (name_at(code.names, symbol.st_name) != argv[2] || symbol.st_shndx >= code.sections.size())
      continue;
    std::uint64_t offset = 0;
    std::uint32_t loading = 0;
    for (const Instruction& one : table_of<Instruction>(code.sections[symbol.st_shndx])) {
      Stalls& stalls = samples.by_offset[std::exchange(offset, offset + Instruction::size)];
      stalls[inside::selected] = 1;
      stalls[inside::long_scoreboard] = (one.awaits() & loading) != 0 ? 100 : 0;
      loading &= ~one.awaits();
      if (one.operation(code.major) == Operation::load) loading |= one.holds();
    }
  }
  KernelInsides kernels;
  add_module(module, image, kernels);
  for (const auto& [spot, its] : kernels[argv[2]].samples) {
    std::cout << std::filesystem::path(spot.first.file).filename().string() << ':'
              << spot.first.number << ' '
              << inside::operation_names.at(static_cast<std::size_t>(spot.second)) << ' '
              << its.stalls[inside::long_scoreboard] << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
