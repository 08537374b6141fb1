#include "core/spill.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

#include "core/guest.hpp"
#include "support/descriptors.hpp"
#include "support/paths.hpp"
#include "support/whole_file.hpp"

namespace sonde::core::spill {
namespace {

/// A trace in JSON takes five times the space of its events, so a larger share would be of no use.
constexpr support::Headroom headroom{std::uint64_t{64} << 20U, 15, support::unlimited};

struct State {
  std::mutex mutex;  ///< guards `directory` and `file`, for any thread that spills
  std::filesystem::path directory;
  support::KeptFile file;
  std::atomic<std::uint64_t> end{0};     ///< any thread moves it on to reserve an extent
  std::atomic<bool> is_given_up{false};  ///< any thread sets it
};

State& state() {
  static auto* const one = new State;
  return *one;
}

/// Nothing is kept if no directory has room.
support::KeptFile create_file(const std::filesystem::path& preferred) {
  std::error_code none;
  for (const auto& directory : {preferred, std::filesystem::temp_directory_path(none)}) {
    if (directory.empty()) continue;
    std::string name = support::joined(directory, ".sonde-events-XXXXXX");
    const int fd = ::mkostemp(name.data(), O_CLOEXEC);
    if (fd < 0) continue;
    ::unlink(name.c_str());
    const bool has_room = headroom.allows(0, 0, support::free_on_disk(fd));
    const support::KeptFile kept = has_room ? support::KeptFile(fd) : support::KeptFile();
    ::close(fd);
    if (has_room) return kept;
  }
  return {};
}

/// Negative if there is no file, or the host has closed it. A file that was still empty is
/// replaced.
int descriptor() {
  const std::scoped_lock lock(state().mutex);
  support::KeptFile& file = state().file;
  if (const int fd = file.fd(); fd >= 0 || state().end > 0) return fd;
  file = create_file(state().directory);
  return file.fd();
}

void give_up() {
  state().is_given_up = true;
  [[maybe_unused]] const int emptied = ::ftruncate(descriptor(), 0);
}

/// The free bytes of the disk, unless the file is or must be given up.
std::optional<std::uint64_t> room_beside_file(int fd) {
  if (state().is_given_up) return std::nullopt;
  const std::uint64_t free = support::free_on_disk(fd);
  if (free >= state().end) return free;
  give_up();
  return std::nullopt;
}

}  // namespace

void prefer(const std::filesystem::path& directory) {
  const std::scoped_lock lock(state().mutex);
  if (state().file.fd() >= 0 || state().end > 0) return;
  state().directory = directory;
  // Now, so that no background thread has to take one of the program's descriptors for it.
  state().file = create_file(directory);
}

std::optional<Extent> write(std::span<const std::uint64_t> words) noexcept try {
  const GuestScope guest;
  const std::uint64_t bytes = words.size_bytes();
  const int fd = descriptor();
  const auto free = room_beside_file(fd);
  if (!free || !headroom.allows(state().end, bytes, *free) ||
      state().end + bytes > support::largest_file()) {
    return std::nullopt;
  }
  const Extent extent{state().end.fetch_add(bytes), words.size()};
  const ssize_t written = ::pwrite(fd, words.data(), bytes, static_cast<off_t>(extent.offset));
  if (written == static_cast<ssize_t>(bytes)) return extent;
  // A quota that only a server knows of has been used up, and the program shares it.
  const bool is_full = written >= 0 || errno == ENOSPC || errno == EDQUOT;
  if (is_full && extent.offset + bytes <= support::largest_file()) give_up();
  return std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

void make_way() noexcept {
  if (state().end == 0) return;
  const GuestScope guest;
  room_beside_file(descriptor());
}

std::vector<std::uint64_t> read(Extent extent) {
  std::vector<std::uint64_t> words(extent.words);
  const std::size_t bytes = std::span(words).size_bytes();
  const ssize_t got = ::pread(descriptor(), words.data(), bytes, static_cast<off_t>(extent.offset));
  if (state().is_given_up)
    throw std::runtime_error(
        "its events were deleted, to leave the last disk space to the program");
  if (got != static_cast<ssize_t>(bytes)) {
    throw std::runtime_error(
        "the trace's scratch file cannot be read; the program may have closed it");
  }
  return words;
}

}  // namespace sonde::core::spill
