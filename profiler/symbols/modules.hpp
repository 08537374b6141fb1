// The executable and the libraries that are loaded in this process. Any thread may call these
// functions, which take the loader's lock.
#pragma once

#include <string>
#include <vector>

#include "symbols/linkage.hpp"

namespace sonde::symbols {

/// Where a module lies in memory.
struct Extent {
  std::uintptr_t bias = 0;  ///< what was added to the addresses of its file
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t frame_index = 0;  ///< its .eh_frame_hdr
};

Extent extent_of(const dl_phdr_info& module);

struct Module : Extent {
  std::string path;  ///< empty for the executable

  [[nodiscard]] bool holds(const void* address) const {
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    return number >= begin && number < end;
  }
  /// A path that opens it, and the name to show.
  [[nodiscard]] std::string file() const { return path.empty() ? "/proc/self/exe" : path; }
  [[nodiscard]] std::string name() const;

  /// A handle for dlclose(); null if it is no longer loaded.
  [[nodiscard]] void* open() const;

  /// A symbol of this module or of the libraries that it needs; null if there is none.
  [[nodiscard]] void* find(const char* symbol) const;
};

std::vector<Module> loaded_modules();
std::optional<Module> module_at(const void* address);

/// Changes whenever a library is loaded or unloaded.
std::uint64_t loader_generation();

/// A definition outside the calling library, also in one that was loaded with RTLD_LOCAL.
void* find_elsewhere(const char* symbol);

/// From now on the loader finds `function` in place of the symbol `name` of a dlopen() handle: for
/// dlsym(), for lazy binding, and for modules that are loaded later. Returns whether it could.
bool redirect_export(void* library, const char* name, void* function);

/// Changes where the modules that are loaded now find the functions that they import. `substitute`
/// gives the function to call in place of a name, or null to leave it. Unlike interposing, this
/// does not fool a program that tests a weak symbol for being there.
void redirect_imports(void* (*substitute)(const char* name));

}  // namespace sonde::symbols
