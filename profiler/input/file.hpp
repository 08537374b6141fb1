// Getting at the text of a file, which may be compressed with gzip and may start with a BOM.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "input/limits.hpp"

struct gzFile_s;

namespace sonde::input {

/// Throws std::system_error if the file cannot be read, and BadFile if it is damaged.
class File {
 public:
  explicit File(const std::filesystem::path& path);

  /// Enough to tell its format.
  [[nodiscard]] std::string_view start() const { return std::string_view(text_).substr(taken_); }
  /// All that is left, up to limit::file_bytes.
  std::string_view rest();
  /// The next line, if there is one; it is valid until the next call.
  bool next_line(std::string_view& line);
  /// The next bytes, which are fewer only at the end; they are valid until the next call.
  std::string_view next_bytes(std::size_t count);

 private:
  bool read_more();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string text_;
  std::size_t taken_ = 0;
};

/// Puts the file's name before what `work` refuses.
template <class Work>
auto reading(const std::filesystem::path& path, Work work) {
  try {
    return work();
  } catch (const BadFile& error) {
    throw BadFile(path.string() + ": " + error.what());
  }
}

inline std::string_view without_end_spaces(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// Visits each line that is not blank, and puts its number before what `visit` refuses.
template <class Visit>
void for_lines(std::string_view text, Visit visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = text.find('\n');
    std::string_view line = text.substr(0, end);
    text.remove_prefix(end == text.npos ? text.size() : end + 1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    try {
      if (!without_end_spaces(line).empty()) visit(line);
    } catch (const BadFile& error) {
      throw BadFile("line " + std::to_string(number) + ": " + error.what());
    }
  }
}

}  // namespace sonde::input
