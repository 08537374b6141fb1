// Standing in for a library's function wherever it is looked up.
#pragma once

namespace sonde::symbols {

/// From now on the loader finds `function` in place of the symbol `name` of that dlopen() handle:
/// for dlsym(), for lazy binding, and for modules that are loaded later. Returns whether it could.
bool redirect_export(void* library, const char* name, void* function);

}  // namespace sonde::symbols
