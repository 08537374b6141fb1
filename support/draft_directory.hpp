// For a library that writes several files, which must appear together or not at all.
#pragma once

#include <filesystem>
#include <span>
#include <string>

namespace sonde::support {

/// A new hidden directory. It is removed with what is left in it, even if there is no memory.
class DraftDirectory {
 public:
  /// Throws std::system_error.
  explicit DraftDirectory(const std::filesystem::path& parent);
  DraftDirectory(const DraftDirectory&) = delete;
  DraftDirectory& operator=(const DraftDirectory&) = delete;
  ~DraftDirectory();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

/// Renames each file to its counterpart. If one fails, it moves the others back and throws
/// std::system_error.
void rename_all(std::span<const std::filesystem::path> from,
                std::span<const std::filesystem::path> to);

}  // namespace sonde::support
