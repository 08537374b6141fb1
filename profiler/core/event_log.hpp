// The events of one track: a small buffer that one thread fills, and spills to disk when full.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <span>

#include "core/active_features.hpp"
#include "core/paths.hpp"
#include "model/trace.hpp"
#include "support/descriptors.hpp"
#include "support/paths.hpp"
#include "support/whole_file.hpp"

namespace sonde::core {

using model::Event;
using model::EventKind;

/// The process's one scratch file for events. It has no name, so nothing is ever left behind. Any
/// thread may call each function.
class Spill {
 public:
  struct Extent {
    std::uint64_t offset;
    std::size_t words;
  };

  static Spill& get() {
    static auto* const one = new Spill;
    return *one;
  }

  /// The first directory that is named is used; if there is none, or its disk is nearly full, the
  /// temporary directory is.
  void prefer(const std::filesystem::path& directory) {
    const std::scoped_lock lock(mutex_);
    if (file_.fd() >= 0 || end_ > 0) return;
    directory_ = directory;
    // Now, so that no background thread has to take one of the program's descriptors for it.
    file_ = create_file(directory);
  }

  /// From now on the file may grow to so many bytes, or to the most that any other call has given.
  void allow(std::uint64_t bytes) { allowed_.raise_to(bytes); }

  /// Nothing if the file has had its share of the disk, or is lost.
  std::optional<Extent> write(std::span<const std::uint64_t> words) noexcept try {
    const GuestScope guest;
    const std::uint64_t bytes = words.size_bytes();
    const int fd = descriptor();
    const auto free = room_beside_file(fd);
    if (!free || !headroom.allows(end_, bytes, *free) ||
        end_ + bytes > std::min<std::uint64_t>(support::largest_file(), allowed_.get()))
      return std::nullopt;
    const Extent extent{end_.fetch_add(bytes), words.size()};
    const ssize_t written = ::pwrite(fd, words.data(), bytes, static_cast<off_t>(extent.offset));
    if (written == static_cast<ssize_t>(bytes)) return extent;
    // A quota that only a server knows of has been used up, and the program shares it.
    const bool is_full = written >= 0 || errno == ENOSPC || errno == EDQUOT;
    if (is_full && extent.offset + bytes <= support::largest_file()) give_up();
    return std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }

  /// Empties the file for good if the program has nearly filled the rest of the disk, where no
  /// trace would then fit. write() also calls it.
  void make_way() noexcept {
    if (end_ == 0) return;
    const GuestScope guest;
    room_beside_file(descriptor());
  }

  /// Throws std::runtime_error.
  std::vector<std::uint64_t> read(Extent extent) {
    std::vector<std::uint64_t> words(extent.words);
    const std::size_t bytes = std::span(words).size_bytes();
    const ssize_t got =
        ::pread(descriptor(), words.data(), bytes, static_cast<off_t>(extent.offset));
    if (!is_given_up_ && got == static_cast<ssize_t>(bytes)) return words;
    throw std::runtime_error(
        is_given_up_ ? "its events were deleted, to leave the last disk space to the program"
                     : "the trace's scratch file cannot be read; the program may have closed it");
  }

 private:
  /// A trace in JSON takes five times the space of its events, so a larger share is of no use.
  static constexpr support::Headroom headroom{std::uint64_t{64} << 20U, 15, support::unlimited};

  /// Nothing is kept if no directory has room.
  static support::KeptFile create_file(const std::filesystem::path& preferred) {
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
    const std::scoped_lock lock(mutex_);
    if (const int fd = file_.fd(); fd >= 0 || end_ > 0) return fd;
    file_ = create_file(directory_);
    return file_.fd();
  }

  void give_up() {
    is_given_up_ = true;
    [[maybe_unused]] const int emptied = ::ftruncate(descriptor(), 0);
  }

  /// The free bytes of the disk, unless the file is or must be given up.
  std::optional<std::uint64_t> room_beside_file(int fd) {
    if (is_given_up_) return std::nullopt;
    const std::uint64_t free = support::free_on_disk(fd);
    if (free >= end_) return free;
    give_up();
    return std::nullopt;
  }

  std::mutex mutex_;  ///< guards `directory_` and `file_`
  std::filesystem::path directory_;
  support::KeptFile file_;
  std::atomic<std::uint64_t> end_{0};     ///< any thread moves it on to reserve an extent
  std::atomic<bool> is_given_up_{false};  ///< any thread sets it
  Relaxed<std::uint64_t> allowed_;        ///< raised under the lock of the managers
};

/// A begin or an end is one word: the ticks since the event before, the kind, and the path. Other
/// kinds have one more for each of their fields that is not zero, and a long pause takes two. One
/// thread at a time may add().
class EventLog {
 public:
  [[gnu::always_inline]] void add(Ticks at, EventKind kind, PathId path) noexcept {
    const auto pause = static_cast<std::uint64_t>(at - last_);
    const std::size_t filled = filled_.load(std::memory_order_relaxed);
    if (pause >> 32U != 0 || filled == capacity_) [[unlikely]]
      return add({at, kind, path});
    words_[filled] = head(pause, static_cast<unsigned>(kind), path);
    filled_.store(filled + 1, std::memory_order_release);
    last_ = at;
  }

  /// The event's `ns` is in ticks.
  [[gnu::noinline]] void add(const Event& event) noexcept {
    const std::size_t filled = filled_.load(std::memory_order_relaxed);
    if (filled + longest_entry > capacity_ && (lost_.get() > 0 || !make_room())) {
      capacity_ = filled;  // every later event comes here too
      lost_since_.set(last_);
      lost_.add(1);
      if (lost_.get() % most_words == 0) Spill::get().make_way();
      return;
    }
    std::uint64_t* next = &words_[filled_.load(std::memory_order_relaxed)];
    auto pause = static_cast<std::uint64_t>(event.ns - last_);
    if (pause >> 32U != 0) {
      *next++ = head(0, long_pause, 0);
      *next++ = static_cast<std::uint64_t>(event.ns);
      pause = 0;
    }
    if (event.kind == EventKind::begin || event.kind == EventKind::end) {
      *next++ = head(pause, static_cast<unsigned>(event.kind), event.frame);
    } else {
      std::uint64_t& first = *next++;
      unsigned present = 0;
      for (const std::uint64_t field : fields_of(event)) {
        present = present << 1U | (field != 0 ? 1 : 0);
        if (field != 0) *next++ = field;
      }
      first = head(pause, with_fields,
                   present << 16U | static_cast<unsigned>(event.join) << 8U |
                       static_cast<unsigned>(event.kind));
    }
    filled_.store(next - words_.data(), std::memory_order_release);
    last_ = event.ns;
  }

  /// Everything so far.
  struct Copy {
    std::vector<Spill::Extent> spilled;
    std::vector<std::uint64_t> rest;
    std::uint64_t lost = 0;  ///< all that came once there was no room
    Ticks last = 0;          ///< the time of the last event before those

    [[nodiscard]] std::size_t parts() const { return spilled.size() + 1; }
    /// The parts must be read in order, and `at` starts from 0. Throws std::runtime_error if the
    /// disk does not give them back.
    void for_each_of(std::size_t part, Ticks& at, auto visit) const {
      decode(part < spilled.size() ? Spill::get().read(spilled[part]) : rest, at, visit);
    }
  };

  /// May be called from any thread.
  Copy copy() {
    const std::scoped_lock lock(mutex_);
    return {
        spilled_, {words_.data(), words_.data() + filled_.load()}, lost_.get(), lost_since_.get()};
  }

 private:
  static constexpr unsigned path_bits = 29;
  // In place of the kind of a begin or an end:
  static constexpr unsigned with_fields = 6;
  static constexpr unsigned long_pause = 7;
  using Fields = std::array<std::uint64_t, 6>;
  static constexpr std::size_t longest_entry = 3 + std::tuple_size_v<Fields>;
  static constexpr std::size_t least_words = 256;
  static constexpr std::size_t most_words = 8192;

  static Fields fields_of(const Event& event) {
    const std::uint64_t envelope = std::uint64_t{static_cast<std::uint32_t>(event.peer)} << 32U |
                                   static_cast<std::uint32_t>(event.tag);
    return {event.frame, envelope, event.bytes, event.link, event.communicator, event.request};
  }

  static std::uint64_t head(std::uint64_t pause, unsigned code, PathId path) {
    return pause << 32U | code << path_bits | path;
  }
  static void decode(std::span<const std::uint64_t> words, Ticks& at, auto& visit) {
    for (auto next = words.begin(); next < words.end();) {
      const std::uint64_t word = *next++;
      const unsigned code = static_cast<std::uint32_t>(word) >> path_bits;
      if (code == long_pause) {
        at = static_cast<Ticks>(*next++);
        continue;
      }
      at += static_cast<Ticks>(word >> 32U);
      const auto rest = static_cast<PathId>(word % (1U << path_bits));
      if (code != with_fields) {
        visit(Event{at, static_cast<EventKind>(code), rest});
        continue;
      }
      Fields fields{};
      for (std::size_t index = 0; index < fields.size(); ++index) {
        if ((rest >> (15 + fields.size() - index) & 1U) != 0) fields[index] = *next++;
      }
      const auto [frame, envelope, bytes, link, communicator, request] = fields;
      visit(Event{at, static_cast<EventKind>(rest & 0xFFU), static_cast<PathId>(frame),
                  static_cast<std::int32_t>(envelope >> 32U), static_cast<std::int32_t>(envelope),
                  bytes, link, communicator, request,
                  static_cast<model::Join>(rest >> 8U & 0xFFU)});
    }
  }

  bool make_room() noexcept try {
    const MarkedLock lock(mutex_);
    if (capacity_ < most_words) {
      words_.resize(std::max(2 * capacity_, least_words));
      capacity_ = words_.size();
      return true;
    }
    const auto extent = Spill::get().write({words_.data(), filled_.load()});
    if (!extent) return false;
    spilled_.push_back(*extent);
    filled_ = 0;
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }

  Ticks last_ = 0;
  std::atomic<std::size_t> filled_{0};  ///< publishes `words_` to a thread that copies
  std::size_t capacity_ = 0;
  std::vector<std::uint64_t> words_;
  std::mutex mutex_;  ///< keeps a copy apart from a spill and from the growth of `words_`
  std::vector<Spill::Extent> spilled_;
  Relaxed<std::uint64_t> lost_;  ///< the adding thread writes it, and a thread that copies reads it
  Relaxed<Ticks> lost_since_;    ///< likewise
};

}  // namespace sonde::core
