#include "support/draft_directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace sonde::support {
namespace {

/// std::filesystem::remove_all() and nftw() allocate.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the draft
void remove_tree(int parent, const char* name) noexcept {
  const int directory = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (directory < 0) {
    // A library that has failed may hold the file open, and with it the space on the disk.
    ::close(::openat(parent, name, O_WRONLY | O_TRUNC | O_NOFOLLOW | O_CLOEXEC));
    if (::unlinkat(parent, name, 0) != 0) ::unlinkat(parent, name, AT_REMOVEDIR);
    return;
  }
  alignas(dirent64) std::array<char, 1024> entries{};
  for (long bytes = 0;
       (bytes = ::syscall(SYS_getdents64, directory, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < bytes;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      const std::string_view inner = entry->d_name;
      if (inner != "." && inner != "..") remove_tree(directory, entry->d_name);
      at += entry->d_reclen;
    }
  }
  ::close(directory);
  ::unlinkat(parent, name, AT_REMOVEDIR);
}

}  // namespace

DraftDirectory::DraftDirectory(const std::filesystem::path& parent)
    : path_(parent / ".sonde-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), path_);
}

DraftDirectory::~DraftDirectory() { remove_tree(AT_FDCWD, path_.c_str()); }

void rename_all(std::span<const std::filesystem::path> from,
                std::span<const std::filesystem::path> to) {
  for (std::size_t part = 0; part < from.size(); ++part) {
    if (std::rename(from[part].c_str(), to[part].c_str()) == 0) continue;
    const int error = errno;
    for (std::size_t done = 0; done < part; ++done)
      std::rename(to[done].c_str(), from[done].c_str());
    throw std::system_error(error, std::generic_category(),
                            "cannot write '" + to[part].string() + "'");
  }
}

}  // namespace sonde::support
