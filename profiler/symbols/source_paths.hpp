// Where a module's source files are.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "symbols/symbol_table.hpp"

namespace sonde::symbols {

/// libbacktrace gives a path as the compiler got it, such as `../src/halo.cpp`, and does not tell
/// the directory of the compilation. That directory is among the strings of the debug information.
class SourcePaths {
 public:
  /// A relative path stays so, unless it leads to the same file from all the directories that have
  /// one.
  const std::string& of(const SymbolTable& module, std::string_view given) {
    if (const auto known = paths_.find(given); known != paths_.end()) return known->second;
    const Path path = Path(given).lexically_normal();
    std::set<Path> found;
    if (path.is_relative()) {
      if (!directories_) directories_ = directories_of(module);
      for (const Path& directory : *directories_) {
        std::error_code missing;
        if (is_regular_file(directory / path, missing))
          found.insert((directory / path).lexically_normal());
      }
    }
    return paths_.emplace(given, found.size() == 1 ? *found.begin() : path).first->second;
  }

 private:
  using Path = std::filesystem::path;

  static std::set<Path> directories_of(const SymbolTable& module) {
    std::set<Path> directories;
    for (const char* section : {".debug_line_str", ".debug_str"}) {
      for (std::string_view rest = module.section(section); !rest.empty();) {
        const std::string_view text = rest.substr(0, rest.find('\0'));
        std::error_code missing;
        if (text.starts_with('/') && is_directory(Path(text), missing)) directories.emplace(text);
        rest.remove_prefix(std::min(text.size() + 1, rest.size()));
      }
    }
    return directories;
  }

  std::optional<std::set<Path>> directories_;
  std::map<std::string, std::string, std::less<>> paths_;
};

}  // namespace sonde::symbols
