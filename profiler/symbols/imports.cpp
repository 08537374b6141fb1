#include "symbols/imports.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <span>

#include "symbols/modules.hpp"

namespace sonde::symbols {
namespace {

bool fills_a_slot(const Elf64_Rela& relocation) {
  const auto type = ELF64_R_TYPE(relocation.r_info);
#if defined(__x86_64__)
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined(__aarch64__)
  return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
  return false;
#endif
}

template <class T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Zero if the dynamic section has no such entry.
std::uintptr_t value_of(const Module& module, Elf64_Sxword tag) {
  const auto* entry = at<const Elf64_Dyn>(module.dynamic_section);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/// The loader adds the bias to these addresses only where it can write.
template <class T>
const T* table_of(const Module& module, Elf64_Sxword tag) {
  const std::uintptr_t address = value_of(module, tag);
  return at<const T>(address < module.bias ? module.bias + address : address);
}

void overwrite(const Module& module, std::uintptr_t slot, void* function) {
  const auto page_size = static_cast<std::uintptr_t>(::getpagesize());
  const std::uintptr_t page = slot / page_size * page_size;
  const bool is_sealed = slot >= module.sealed_begin && page + page_size <= module.sealed_end;
  if (is_sealed && ::mprotect(at<void>(page), page_size, PROT_READ | PROT_WRITE) != 0) return;
  std::atomic_ref(*at<void*>(slot)).store(function);
  if (is_sealed) ::mprotect(at<void>(page), page_size, PROT_READ);
}

void redirect(const Module& module, Substitute* substitute) {
  const auto* symbols = table_of<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = table_of<char>(module, DT_STRTAB);
  for (const auto& [table, size] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    const std::size_t count = value_of(module, size) / sizeof(Elf64_Rela);
    for (const auto& relocation : std::span(table_of<Elf64_Rela>(module, table), count)) {
      if (!fills_a_slot(relocation)) continue;
      const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      if (symbol.st_shndx != SHN_UNDEF) continue;
      if (void* function = substitute(names + symbol.st_name))
        overwrite(module, module.bias + relocation.r_offset, function);
    }
  }
}

}  // namespace

void redirect_imports(Substitute* substitute) {
  for (const Module& module : loaded_modules()) {
    // This waits until the loader has finished with the module, and keeps it loaded.
    void* handle = module.open();
    if (handle == nullptr) continue;
    const link_map* map = nullptr;
    const bool is_the_same = ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 &&
                             map->l_ld == at<void>(module.dynamic_section);
    if (is_the_same && module.dynamic_section != 0) redirect(module, substitute);
    ::dlclose(handle);
  }
}

}  // namespace sonde::symbols
