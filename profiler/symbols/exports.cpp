#include "symbols/exports.hpp"

#include <dlfcn.h>

#include "symbols/linkage.hpp"

namespace sonde::symbols {

bool redirect_export(void* library, const char* name, void* function) {
  const std::optional<Linkage> module = linkage_at(::dlsym(library, name));
  return module && module->redefine(name, function);
}

}  // namespace sonde::symbols
