// Sonde's other libraries, which lie beside libsonde and are loaded when a report needs them.
#pragma once

#include <filesystem>
#include <string_view>

namespace sonde::session {

/// The full path of a library, such as "cuda". The first call must be before the program changes
/// directory.
std::filesystem::path library_path(std::string_view name);

/// Loads a library for good. Throws std::runtime_error with the reason if it or the symbol is
/// missing.
void* load_symbol(std::string_view name, const char* symbol);

template <class Function>
Function* load(std::string_view name, const char* symbol) {
  return reinterpret_cast<Function*>(load_symbol(name, symbol));
}

/// Null if this build has the source.
const char* why_unbuilt(std::string_view source);

/// Whether an environment variable holds the library's path.
bool names_library(const char* variable, std::string_view name);

}  // namespace sonde::session
