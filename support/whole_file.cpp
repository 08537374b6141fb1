#include "support/whole_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <random>
#include <string>
#include <system_error>

#include "support/descriptors.hpp"
#include "support/numbers.hpp"

namespace sonde::support {
namespace {

namespace fs = std::filesystem;
using std::chrono::system_clock;

[[noreturn]] void fail(const fs::path& path, int error) {
  throw std::system_error(error, std::generic_category(), "cannot write '" + path.string() + "'");
}

Producer producer_of(std::string_view content) {
  return [content](const auto& write) { write(content); };
}

[[noreturn]] void fail_for_headroom(const fs::path& path) {
  throw std::runtime_error("cannot write '" + path.string() + "': " + too_little_disk_space);
}

/// To a file that the host does not write to.
void write_pieces(int fd, const Producer& produce, const fs::path& shown_as, Headroom headroom) {
  std::uint64_t taken = 0;
  produce([&](std::string_view piece) {
    if (piece.empty()) return;
    if (!headroom.allows(taken, piece.size(), free_on_disk(fd))) fail_for_headroom(shown_as);
    if (!write_all(fd, piece)) fail(shown_as, errno);
    taken += piece.size();
  });
}

class File {
 public:
  File(const fs::path& path, int flags, const fs::path& shown_as)
      : fd_(above_standard_streams(::open(path.c_str(), flags | O_CLOEXEC, 0666))) {
    if (fd_ < 0) fail(shown_as, errno);
  }
  explicit File(int fd) : fd_(above_standard_streams(fd)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { ::close(fd_); }

  [[nodiscard]] int fd() const { return fd_; }

 private:
  int fd_;
};

/// Serialises writers in one directory, on file systems that have locks.
class DirectoryLock {
 public:
  explicit DirectoryLock(const fs::path& directory)
      : fd_(::open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    // Writers hold the lock for moments. Whoever holds it longer is someone else: go on without.
    for (int tries = 0; tries < 2000; ++tries) {
      if (::flock(fd_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
      ::usleep(1000);
    }
  }
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock() { ::close(fd_); }

 private:
  int fd_;
};

/// A complete file under a hidden name in the target's directory, removed unless it is published.
/// Where the file system allows, it has no name until it is complete, so that a process that is
/// killed leaves nothing.
class Draft {
 public:
  Draft(const fs::path& target, const Producer& content, Headroom headroom = {})
      : path_(target.parent_path() / (".sonde-" + std::to_string(::getpid()) + "-" +
                                      std::to_string(std::random_device{}()))) {
    const auto fill = [&](const File& file) {
      write_pieces(file.fd(), content, target, headroom);
      if (::fsync(file.fd()) != 0 && errno != EINVAL) fail(target, errno);
    };
    const File nameless(
        ::open(target.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
    const std::string link = "/proc/thread-self/fd/" + std::to_string(nameless.fd());
    if (::access(link.c_str(), F_OK) == 0) {
      fill(nameless);
      if (::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) != 0)
        fail(target, errno);
      return;
    }
    const File file(path_, O_WRONLY | O_CREAT | O_EXCL, target);
    try {
      fill(file);
    } catch (...) {
      ::unlink(path_.c_str());
      throw;
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { ::unlink(path_.c_str()); }

  void publish_as(const fs::path& name) const {
    // The kernel's own stamp is coarse, and on a network file system comes from another clock.
    std::array<timespec, 2> now{};
    ::clock_gettime(CLOCK_REALTIME, now.data());
    now[1] = now[0];
    ::utimensat(AT_FDCWD, path_.c_str(), now.data(), 0);
    if (::rename(path_.c_str(), name.c_str()) != 0) fail(name, errno);
  }

 private:
  fs::path path_;
};

/// The descriptor that a path such as /dev/stdout names.
std::optional<int> descriptor_of(const fs::path& path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  if (path.parent_path() != "/dev/fd") return std::nullopt;
  return number_in<int>(path.filename().string()).value_or(-1);
}

void write_to_stream(const fs::path& path, const Producer& content, Headroom headroom) {
  if (const auto descriptor = descriptor_of(path)) {  // opening it anew would lose its position
    std::fflush(stdout);
    std::uint64_t taken = 0;
    return content([&](std::string_view piece) {
      if (!has_room(*descriptor, headroom, taken, piece.size())) fail_for_headroom(path);
      if (!write_all(*descriptor, piece)) fail(path, errno);
      taken += piece.size();
    });
  }
  const File file(path, O_WRONLY | O_NONBLOCK, path);  // fails if a pipe has no reader
  ::fcntl(file.fd(), F_SETFL, 0);
  write_pieces(file.fd(), content, path, {});
}

/// The absolute name behind any symbolic links, with its directory in place.
fs::path prepare(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail(path, error.value());
  if (!target.has_filename() || fs::is_directory(target, error)) fail(path, EISDIR);
  fs::create_directories(target.parent_path(), error);
  if (error) fail(path, error.value());
  return target;
}

bool written_since(const fs::path& path, system_clock::time_point since) {
  std::error_code missing;
  const auto written = fs::last_write_time(path, missing);
  return !missing && std::chrono::file_clock::to_sys(written) >= since;
}

}  // namespace

fs::path tagged(const fs::path& path, const std::string& tag) {
  const bool is_compressed = path.extension() == ".gz";
  fs::path name = is_compressed ? path.parent_path() / path.stem() : path;
  name.replace_extension("." + tag + name.extension().string());
  return is_compressed ? name += ".gz" : name;
}

int above_standard_streams(int fd) {
  if (fd < 0 || fd > STDERR_FILENO) return fd;
  const int moved = ::fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  ::close(fd);
  return moved;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return descriptor_of(path) || fs::is_other(path, ignored);
}

void check_writable(const fs::path& path) {
  if (::access(path.c_str(), W_OK) != 0 && errno != ENOENT) fail(path, errno);
  if (!is_stream(path)) const Draft trial(prepare(path), producer_of(""));
}

void replace_file(const fs::path& path, std::string_view content) {
  stream_beside_newer(path, producer_of(content), system_clock::time_point::max());
}

fs::path stream_beside_newer(const fs::path& path, const Producer& produce,
                             system_clock::time_point since, Headroom headroom) {
  if (is_stream(path)) {
    write_to_stream(path, produce, headroom);
    return path;
  }
  const fs::path target = prepare(path);
  const Draft draft(target, produce, headroom);
  const DirectoryLock lock(target.parent_path());
  fs::path name = target;
  for (int number = 1; written_since(name, since); ++number) name = numbered(target, number);
  draft.publish_as(name);
  return name == target ? path : name;
}

PartialFile::PartialFile(const fs::path& target) : shown_as_(target), target_(prepare(target)) {
  if (is_stream(target)) fail(target, ESPIPE);
  path_ = target_.string() + "." + std::to_string(std::random_device{}()) + ".partial";
  const File file(path_, O_WRONLY | O_CREAT | O_EXCL, target);
}

PartialFile::~PartialFile() {
  if (!is_kept_) ::unlink(path_.c_str());
}

std::vector<fs::path> PartialFile::others() const {
  std::vector<fs::path> found;
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(target_.parent_path(), unreadable)) {
    const bool is_partial =
        entry.extension() == ".partial" && entry.stem().stem() == target_.filename();
    if (is_partial && entry != path_) found.push_back(entry);
  }
  return found;
}

void PartialFile::reserve(std::uint64_t more) const {
  const File file(path_, O_WRONLY, shown_as_);
  const off_t length = ::lseek(file.fd(), 0, SEEK_END);
  const int error =
      ::fallocate(file.fd(), 0, 0, length + static_cast<off_t>(more)) == 0 ? 0 : errno;
  if (::ftruncate(file.fd(), length) != 0) fail(shown_as_, errno);
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) fail(shown_as_, error);
}

void PartialFile::publish() const {
  const File file(path_, O_WRONLY, shown_as_);
  if (::fsync(file.fd()) != 0 && errno != EINVAL) fail(shown_as_, errno);
  if (::rename(path_.c_str(), target_.c_str()) != 0) fail(shown_as_, errno);
}

void append_to_file(const fs::path& path, std::string_view content, Headroom headroom) {
  if (is_stream(path)) return write_to_stream(path, producer_of(content), headroom);
  const fs::path target = prepare(path);
  const DirectoryLock lock(target.parent_path());
  const File file(target, O_WRONLY | O_CREAT | O_APPEND, path);
  const off_t size_before = ::lseek(file.fd(), 0, SEEK_END);
  try {
    write_pieces(file.fd(), producer_of(content), path, headroom);
  } catch (...) {
    [[maybe_unused]] const int undone =
        size_before > 0 ? ::ftruncate(file.fd(), size_before) : ::unlink(target.c_str());
    throw;
  }
}

bool has_room(int fd, Headroom headroom, std::uint64_t taken, std::uint64_t more) noexcept {
  struct stat file {};
  if (::fstat(fd, &file) != 0 || !S_ISREG(file.st_mode)) return true;
  const std::uint64_t limit = largest_file();
  const std::uint64_t under_limit = limit - std::min<std::uint64_t>(limit, file.st_size);
  return headroom.allows(taken, more, std::min(under_limit, free_on_disk(fd)));
}

}  // namespace sonde::support
