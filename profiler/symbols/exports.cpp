#include "symbols/exports.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <span>

namespace sonde::symbols {
namespace {

/// That of the segment which holds the address.
int protection_at(std::uintptr_t address) {
  return ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* wanted) {
        const std::uintptr_t offset = *static_cast<std::uintptr_t*>(wanted) - info->dlpi_addr;
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
          return PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
                 ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
        }
        return 0;
      },
      &address);
}

}  // namespace

bool redirect_export(void* library, const char* name, void* function) {
  void* original = ::dlsym(library, name);
  Dl_info info{};
  void* entry = nullptr;
  if (original == nullptr || ::dladdr1(original, &info, &entry, RTLD_DL_SYMENT) == 0 ||
      entry == nullptr || std::strcmp(info.dli_sname, name) != 0)
    return false;
  Elf64_Addr& value = static_cast<Elf64_Sym*>(entry)->st_value;
  const auto address = reinterpret_cast<std::uintptr_t>(&value);
  const auto page_size = static_cast<std::uintptr_t>(::getpagesize());
  void* page = reinterpret_cast<char*>(&value) - address % page_size;
  const int protection = protection_at(address);
  if (protection == 0 || ::mprotect(page, page_size, protection | PROT_WRITE) != 0) return false;
  // The value is an offset from the library's bias, and the sum may wrap around.
  std::atomic_ref(value).store(value + reinterpret_cast<std::uintptr_t>(function) -
                               reinterpret_cast<std::uintptr_t>(original));
  ::mprotect(page, page_size, protection);
  return true;
}

}  // namespace sonde::symbols
