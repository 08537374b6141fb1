// Files that are written whole or not at all. Every function throws std::system_error, naming the
// path, on failure. Missing directories are created; devices and pipes are written directly.
// A function that is given a headroom throws std::runtime_error rather than take that disk space.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

#include "support/headroom.hpp"

namespace sonde::support {

/// `stem.ext` as `stem.tag.ext`, and `stem.ext.gz` as `stem.tag.ext.gz`.
std::filesystem::path tagged(const std::filesystem::path& path, const std::string& tag);

inline std::filesystem::path numbered(const std::filesystem::path& path, int number) {
  return tagged(path, std::to_string(number));
}

/// Moves a new descriptor away from the numbers of standard streams that the program has closed,
/// where messages would land in it. A negative one stays so. This does not throw.
int above_standard_streams(int fd);

/// Whether `path` is a device, a pipe or the name of an open descriptor.
bool is_stream(const std::filesystem::path& path);

/// Fails now if `path` could not be written later. Leaves no file behind.
void check_writable(const std::filesystem::path& path);

/// Writes `path`, replacing any file of that name.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Hands a file's content, piece by piece, to the function that it is given.
using Producer = std::function<void(const std::function<void(std::string_view)>&)>;

/// Like replace_file(), but a file written after `since` is kept: the content then goes to the
/// first such name among `stem.1.ext`, `stem.2.ext`, ... that is free or older. Safe between
/// processes. Returns the name used.
std::filesystem::path stream_beside_newer(const std::filesystem::path& path,
                                          const Producer& produce,
                                          std::chrono::system_clock::time_point since,
                                          Headroom headroom = {});

/// For a file that a library writes piece by piece: an empty file beside `target`, named
/// `<target>.<number>.partial`, that takes the target's place when it is published. It is removed
/// otherwise, unless it is kept or the process is killed.
class PartialFile {
 public:
  explicit PartialFile(const std::filesystem::path& target);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Takes the disk space for its whole length, and throws unless `more` bytes would fit after
  /// that.
  void reserve(std::uint64_t more = 0) const;
  void publish() const;
  void keep() { is_kept_ = true; }

  /// The other partial files of this target.
  [[nodiscard]] std::vector<std::filesystem::path> others() const;

 private:
  std::filesystem::path shown_as_;
  std::filesystem::path target_;
  std::filesystem::path path_;
  bool is_kept_ = false;
};

/// Adds all of `content` to the end of `path`, or none of it.
void append_to_file(const std::filesystem::path& path, std::string_view content,
                    Headroom headroom = {});

/// Whether `more` bytes after the `taken` ones leave the headroom to others who write to the same
/// descriptor. Pipes and devices always have room.
bool has_room(int fd, Headroom headroom, std::uint64_t taken, std::uint64_t more) noexcept;

}  // namespace sonde::support
