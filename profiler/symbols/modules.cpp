#include "symbols/modules.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <span>

namespace sonde::symbols {

namespace fs = std::filesystem;

std::string Module::name() const {
  std::error_code unknown;
  return (path.empty() ? fs::read_symlink(file(), unknown) : fs::path(path)).filename();
}

void* Module::open() const {
  return ::dlopen(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

void* Module::find(const char* symbol) const {
  void* handle = open();
  if (handle == nullptr) return nullptr;
  void* found = ::dlsym(handle, symbol);
  ::dlclose(handle);
  return found;
}

std::vector<Module> loaded_modules() {
  std::vector<Module> modules;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        Module module{info->dlpi_name, info->dlpi_addr, UINTPTR_MAX};
        for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const std::uintptr_t start = module.bias + segment.p_vaddr;
          if (segment.p_type == PT_DYNAMIC) module.dynamic_section = start;
          if (segment.p_type == PT_GNU_RELRO) {
            module.sealed_begin = start;
            module.sealed_end = start + segment.p_memsz;
          }
          if (segment.p_type != PT_LOAD) continue;
          module.begin = std::min(module.begin, start);
          module.end = std::max(module.end, start + segment.p_memsz);
        }
        static_cast<std::vector<Module>*>(list)->push_back(std::move(module));
        return 0;
      },
      &modules);
  return modules;
}

std::optional<Module> module_at(const void* address) {
  for (Module& module : loaded_modules()) {
    if (module.holds(address)) return std::move(module);
  }
  return std::nullopt;
}

std::uint64_t loader_generation() {
  std::uint64_t changes = 0;
  ::dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* sum) {
        *static_cast<std::uint64_t*>(sum) = info->dlpi_adds + info->dlpi_subs;
        return 1;
      },
      &changes);
  return changes;
}

void* find_elsewhere(const char* symbol) {
  if (void* next = ::dlsym(RTLD_NEXT, symbol)) return next;
  const Module own = *module_at(reinterpret_cast<void*>(&find_elsewhere));
  for (const Module& module : loaded_modules()) {
    if (void* found = module.find(symbol); found != nullptr && !own.holds(found)) return found;
  }
  return nullptr;
}

}  // namespace sonde::symbols
