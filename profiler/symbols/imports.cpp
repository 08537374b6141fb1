#include "symbols/imports.hpp"

#include <dlfcn.h>

#include "symbols/linkage.hpp"
#include "symbols/modules.hpp"

namespace sonde::symbols {

void redirect_imports(Substitute* substitute) {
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
