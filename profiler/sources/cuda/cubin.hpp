// What a module of GPU code needs and can do that CUPTI has no records for, read from its ELF
// image.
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

struct KernelNeeds {
  std::uint32_t stack_bytes = 0;  ///< of a thread, in local memory
  std::uint32_t barriers = 0;     ///< of a block

  bool operator==(const KernelNeeds&) const = default;
};

/// Kernels have their mangled names.
struct Cubin {
  std::vector<std::string> parents;               ///< kernels that can launch child kernels
  std::vector<std::string> graph_launchers;       ///< kernels that can launch graphs
  std::uint64_t managed_bytes = 0;                ///< of its `__managed__` variables
  std::map<std::string_view, KernelNeeds> needs;  ///< of each kernel; the names are in the image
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

/// Calls `visit(attribute, value)` for each entry of an .nv.info section. An entry has a byte for
/// its format, a byte for its attribute, and two bytes that are its value or the value's length.
void for_each_attribute(std::string_view info, auto visit) {
  constexpr char with_length = 4;
  while (info.size() >= 4) {
    const std::size_t length =
        info[0] == with_length ? table_of<std::uint16_t>(info.substr(2, 2))[0] : 0;
    visit(info[1], info[0] == with_length ? info.substr(4, length) : info.substr(2, 2));
    info = part(info, 4 + length, info.size());
  }
}

struct Code {
  std::vector<Elf64_Sym> symbols;
  std::string_view names;
  std::string_view call_graph;
  std::string_view info;                                     ///< of the whole module
  std::map<std::string_view, std::string_view> kernel_info;  ///< by name
  std::vector<std::string_view> sections;
  std::string_view lines;  ///< .debug_line
  /// By the place of an address in `lines`: its symbol, and what is added to that.
  std::map<std::uint64_t, std::pair<std::uint32_t, std::uint64_t>> line_symbols;
  unsigned major = 0;  ///< of the compute capability

  [[nodiscard]] std::map<std::string_view, KernelNeeds> needs() const {
    constexpr char frame_size = 0x11;
    constexpr char least_stack_size = 0x12;  // with the functions that the kernel calls
    constexpr char barrier_count = 0x4c;
    constexpr std::uint32_t recursive = 0xffffffff;
    std::map<std::string_view, KernelNeeds> all;
    for_each_attribute(info, [&](char attribute, std::string_view value) {
      if ((attribute != frame_size && attribute != least_stack_size) || value.size() != 8) return;
      const auto words = table_of<std::uint32_t>(value);  // a symbol, and its bytes
      if (words[0] >= symbols.size() || (symbols[words[0]].st_other & kernel_flag) == 0) return;
      std::uint32_t& bytes = all[name_at(names, symbols[words[0]].st_name)].stack_bytes;
      if (words[1] != recursive) bytes = std::max(bytes, words[1]);
    });
    for (const auto& [kernel, its_info] : kernel_info) {
      const auto known = all.find(kernel);
      if (known == all.end()) continue;
      for_each_attribute(its_info, [&](char attribute, std::string_view value) {
        if (attribute == barrier_count && !value.empty())
          known->second.barriers = static_cast<unsigned char>(value[0]);
      });
    }
    return all;
  }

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
  // The compute capability moved by a byte with version 8 of the format.
  code.major = (header[0].e_flags >> (header[0].e_ident[EI_ABIVERSION] < 8 ? 0U : 8U) & 0xffU) / 10;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    constexpr std::string_view kernel_prefix = ".nv.info.";
    const std::string_view name = name_at(content(header[0].e_shstrndx), sections[index].sh_name);
    code.sections.push_back(content(index));
    if (sections[index].sh_type == SHT_SYMTAB) {
      code.symbols = table_of<Elf64_Sym>(content(index));
      code.names = content(sections[index].sh_link);
    } else if (name == ".debug_line") {
      code.lines = content(index);
    } else if (name == ".rela.debug_line") {
      for (const auto& one : table_of<Elf64_Rela>(content(index)))
        code.line_symbols[one.r_offset] = {ELF64_R_SYM(one.r_info), one.r_addend};
    } else if (name == ".rel.debug_line") {
      for (const auto& one : table_of<Elf64_Rel>(content(index)))
        code.line_symbols[one.r_offset] = {ELF64_R_SYM(one.r_info), 0};
    } else if (name == ".nv.callgraph") {
      code.call_graph = content(index);
    } else if (name == ".nv.info") {
      code.info = content(index);
    } else if (name.starts_with(kernel_prefix)) {
      code.kernel_info[name.substr(kernel_prefix.size())] = content(index);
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
  cubin.needs = code.needs();
  cubin.parents = code.kernels_calling(kernel_launches);
  cubin.graph_launchers = code.kernels_calling(graph_launches);
  return cubin;
}

}  // namespace sonde::cuda
