#include "core/spill.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "core/guest.hpp"
#include "support/whole_file.hpp"

namespace sonde::core::spill {
namespace {

struct State {
  std::mutex mutex;
  std::filesystem::path directory;
  std::atomic<std::uint64_t> end{0};
};

State& state() {
  static auto* const one = new State;
  return *one;
}

class File {
 public:
  File() {
    const std::scoped_lock lock(state().mutex);
    std::error_code none;
    for (const auto& directory : {state().directory, std::filesystem::temp_directory_path(none)}) {
      if (directory.empty()) continue;
      std::string name = directory / ".sonde-events-XXXXXX";
      fd_ = support::above_standard_streams(::mkostemp(name.data(), O_CLOEXEC));
      if (fd_ < 0) continue;
      ::unlink(name.c_str());
      ::fstat(fd_, &identity_);
      break;
    }
  }

  /// Negative if the host has closed it, whatever it has opened under that number since.
  [[nodiscard]] int fd() const {
    struct stat now {};
    const bool is_ours = ::fstat(fd_, &now) == 0 && now.st_nlink == 0 &&
                         now.st_dev == identity_.st_dev && now.st_ino == identity_.st_ino;
    return is_ours || (now.st_ino == identity_.st_ino && identity_.st_nlink > 0) ? fd_ : -1;
  }

 private:
  int fd_ = -1;
  struct stat identity_ {};  ///< on NFS a file that is open keeps a link
};

const File& file() {
  static const File one;
  return one;
}

}  // namespace

void prefer(const std::filesystem::path& directory) {
  const std::scoped_lock lock(state().mutex);
  if (state().directory.empty()) state().directory = directory;
}

std::optional<Extent> write(std::span<const std::uint64_t> words) noexcept try {
  const GuestScope guest;
  const Extent extent{state().end.fetch_add(words.size_bytes()), words.size()};
  const ssize_t written =
      ::pwrite(file().fd(), words.data(), words.size_bytes(), static_cast<off_t>(extent.offset));
  return written == static_cast<ssize_t>(words.size_bytes()) ? std::optional(extent) : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

std::vector<std::uint64_t> read(Extent extent) {
  std::vector<std::uint64_t> words(extent.words);
  const std::size_t bytes = std::span(words).size_bytes();
  if (::pread(file().fd(), words.data(), bytes, static_cast<off_t>(extent.offset)) !=
      static_cast<ssize_t>(bytes)) {
    throw std::runtime_error(
        "the trace's scratch file cannot be read; the program may have closed it");
  }
  return words;
}

}  // namespace sonde::core::spill
