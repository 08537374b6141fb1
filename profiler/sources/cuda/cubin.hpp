// What a module of GPU code can do that CUPTI has no records for, read from its ELF image.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::cuda {

/// Kernels have their mangled names.
struct Cubin {
  std::vector<std::string> parents;          ///< kernels that can launch child kernels
  std::vector<std::string> graph_launchers;  ///< kernels that can launch graphs
  std::uint64_t managed_bytes = 0;           ///< of its `__managed__` variables
};

// NVIDIA's flags in a symbol's st_other.
constexpr unsigned managed_flag = 0x04;
constexpr unsigned kernel_flag = 0x10;

inline std::string_view part(std::string_view image, std::uint64_t offset, std::uint64_t bytes) {
  return offset <= image.size() ? image.substr(offset, bytes) : "";
}

/// A copy, since the image need not be aligned.
template <class T>
std::vector<T> table_of(std::string_view bytes) {
  std::vector<T> table(bytes.size() / sizeof(T));
  bytes.copy(reinterpret_cast<char*>(table.data()), table.size() * sizeof(T));
  return table;
}

inline std::string_view name_at(std::string_view names, std::uint32_t offset) {
  const std::string_view rest = part(names, offset, names.size());
  return rest.substr(0, rest.find('\0'));
}

/// An entry of .nv.callgraph: two symbols. A caller of 0 starts another list, and the first list is
/// that of direct calls.
struct Call {
  std::uint32_t caller;
  std::uint32_t callee;
};

struct Code {
  std::vector<Elf64_Sym> symbols;
  std::string_view names;
  std::string_view call_graph;

  /// The kernels that can reach a function in `waiting`, or every kernel if no direct call does.
  [[nodiscard]] std::vector<std::string> kernels_calling(std::vector<std::uint32_t> waiting) const {
    if (waiting.empty()) return {};
    std::multimap<std::uint32_t, std::uint32_t> callers;
    for (const Call call : table_of<Call>(call_graph)) {
      if (call.caller == 0 && !callers.empty()) break;
      callers.emplace(call.callee, call.caller);
    }
    std::set<std::uint32_t> reached;
    while (!waiting.empty()) {
      const auto [first, last] = callers.equal_range(waiting.back());
      waiting.pop_back();
      for (auto call = first; call != last; ++call) {
        if (reached.insert(call->second).second) waiting.push_back(call->second);
      }
    }
    std::vector<std::string> all;
    std::vector<std::string> calling;
    for (std::uint32_t index = 0; index < symbols.size(); ++index) {
      const Elf64_Sym& symbol = symbols[index];
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & kernel_flag) == 0)
        continue;
      all.emplace_back(name_at(names, symbol.st_name));
      if (reached.contains(index)) calling.push_back(all.back());
    }
    return calling.empty() ? all : calling;
  }
};

inline Code code_of(std::string_view image) {
  const auto header = table_of<Elf64_Ehdr>(image.substr(0, sizeof(Elf64_Ehdr)));
  if (header.empty() || !image.starts_with(ELFMAG) || header[0].e_ident[EI_CLASS] != ELFCLASS64)
    return {};
  const auto sections =
      table_of<Elf64_Shdr>(part(image, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr)));
  const auto content = [&](std::size_t index) {
    return index < sections.size() ? part(image, sections[index].sh_offset, sections[index].sh_size)
                                   : "";
  };
  Code code;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    if (sections[index].sh_type == SHT_SYMTAB) {
      code.symbols = table_of<Elf64_Sym>(content(index));
      code.names = content(sections[index].sh_link);
    } else if (name_at(content(header[0].e_shstrndx), sections[index].sh_name) == ".nv.callgraph") {
      code.call_graph = content(index);
    }
  }
  return code;
}

/// Empty for anything but a whole image.
inline Cubin read_cubin(std::string_view image) {
  const Code code = code_of(image);
  Cubin cubin;
  std::vector<std::uint32_t> kernel_launches;
  std::vector<std::uint32_t> graph_launches;
  for (std::uint32_t index = 0; index < code.symbols.size(); ++index) {
    const Elf64_Sym& symbol = code.symbols[index];
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (type != STT_FUNC && type != STT_SECTION && (symbol.st_other & managed_flag) != 0)
      cubin.managed_bytes += symbol.st_size;
    if (type != STT_FUNC || (symbol.st_other & kernel_flag) != 0) continue;
    const std::string_view name = name_at(code.names, symbol.st_name);
    if (name == "cudaGraphLaunch") graph_launches.push_back(index);
    if (name.starts_with("__cudaCDP2LaunchDevice") || name.starts_with("cudaLaunchDevice"))
      kernel_launches.push_back(index);
  }
  cubin.parents = code.kernels_calling(kernel_launches);
  cubin.graph_launchers = code.kernels_calling(graph_launches);
  return cubin;
}

}  // namespace sonde::cuda
