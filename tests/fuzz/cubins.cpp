// Any bytes are a module of GPU code, perhaps an empty one, whose samples can be put on lines.
#include "sources/cuda/sampled_code.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace sonde::cuda;
  const std::string_view image(reinterpret_cast<const char*>(data), size);
  read_cubin(image);
  const Code code = code_of(image);
  ModuleSamples module;
  for (const Elf64_Sym& symbol : code.symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || module.size() == 4) continue;
    FunctionSamples& samples = module[std::string(name_at(code.names, symbol.st_name))];
    for (std::uint64_t n = 0; n < 48; ++n)
      samples.by_offset[n * Instruction::size].fill(static_cast<double>(n));
  }
  KernelInsides kernels;
  add_module(module, image, kernels);
  return 0;
}
