#include "symbols/modules.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <span>

#include "support/loader.hpp"

namespace sonde::symbols {

namespace fs = std::filesystem;

std::string Module::name() const {
  std::error_code unknown;
  return (path.empty() ? fs::read_symlink(file(), unknown) : fs::path(path)).filename();
}

void* Module::open() const {
  return support::open_library(path.empty() ? nullptr : path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

void* Module::find(const char* symbol) const {
  void* handle = open();
  if (handle == nullptr) return nullptr;
  void* found = support::find_symbol(handle, symbol);
  ::dlclose(handle);
  return found;
}

Extent extent_of(const dl_phdr_info& module) {
  Extent extent{module.dlpi_addr, UINTPTR_MAX};
  for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    const std::uintptr_t start = extent.bias + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) extent.frame_index = start;
    if (segment.p_type != PT_LOAD) continue;
    extent.begin = std::min(extent.begin, start);
    extent.end = std::max(extent.end, start + segment.p_memsz);
  }
  return extent;
}

std::vector<Module> loaded_modules() {
  std::vector<Module> modules;
  for_each_module([&](const dl_phdr_info& info) {
    modules.push_back({extent_of(info), info.dlpi_name});
  });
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
  if (void* next = support::find_symbol(RTLD_NEXT, symbol)) return next;
  const Module own = *module_at(reinterpret_cast<void*>(&find_elsewhere));
  for (const Module& module : loaded_modules()) {
    if (void* found = module.find(symbol); found != nullptr && !own.holds(found)) return found;
  }
  return nullptr;
}

bool redirect_export(void* library, const char* name, void* function) {
  const std::optional<Linkage> module = linkage_at(support::find_symbol(library, name));
  return module && module->redefine(name, function);
}

void redirect_imports(void* (*substitute)(const char* name)) {
  for (const Module& module : loaded_modules()) {
    // This waits until the loader has finished with the module, and keeps it loaded.
    void* handle = module.open();
    if (handle == nullptr) continue;
    const link_map* map = nullptr;
    const bool is_mapped = ::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0;
    if (const std::optional<Linkage> linkage = linkage_at(is_mapped ? map->l_ld : nullptr)) {
      linkage->for_each_slot([&](const Linkage::Slot& slot) {
        if (!slot.is_import || slot.is_variable) return;
        if (void* function = substitute(slot.name)) linkage->fill(slot, function);
      });
    }
    ::dlclose(handle);
  }
}

}  // namespace sonde::symbols
