#pragma once

#include <filesystem>

namespace sonde::support {

/// `directory / name`, for a directory that may end in a slash. In that case libstdc++'s operator
/// corrupts the heap if an allocation fails.
inline std::filesystem::path joined(const std::filesystem::path& directory,
                                    const std::filesystem::path& name) {
  if (directory.empty() || name.is_absolute()) return name;
  return directory.native() + (directory.native().ends_with('/') ? "" : "/") + name.native();
}

}  // namespace sonde::support
