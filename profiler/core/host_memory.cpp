// The resident memory of the process, for mem.highwatermark.
#include <cstdio>

#include "core/process.hpp"
#include "support/file_thread.hpp"

namespace sonde::core::host_memory {
namespace {

using namespace std::chrono_literals;

// The watching thread and the program's threads all read and write the next look, its distance
// and the highest value, without a lock.
std::atomic<Ticks> next_look{0};
std::atomic<Ticks> ticks_between_looks{0};
std::atomic<std::uint64_t> highest{0};

/// For the program's threads, which must not take a low descriptor at each look.
int shared_statm() {
  static std::mutex mutex;
  static support::KeptFile kept;
  const MarkedLock lock(mutex);
  if (kept.fd() >= 0) return kept.number();
  const int fd = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  kept = support::KeptFile(fd);
  ::close(fd);
  return kept.number();
}

/// 0 if unknown.
std::uint64_t resident_bytes(int statm) {
  std::array<char, 128> text{};
  const bool is_read = ::pread(statm, text.data(), text.size() - 1, 0) > 0;
  unsigned long long pages = 0;
  return is_read && std::sscanf(text.data(), "%*s %llu", &pages) == 1 ? pages * ::getpagesize() : 0;
}

std::uint64_t highest_so_far() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

void look(int statm) {
  const std::uint64_t now = resident_bytes(statm);
  // A new record is known exactly, however short it was.
  const std::uint64_t record = highest_so_far();
  const bool is_new_record = highest.exchange(record) < record;
  if (now > 0) Process::get().set_in_use(of_host, now, is_new_record ? record : now);
}

void keep_looking() {
  const int statm = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  for (support::HostWatch host; !host.has_left();) {
    const bool is_needed = (active.running.get() & model::feature::host_memory) != 0;
    if (is_needed) look(statm);
    std::this_thread::sleep_for(is_needed ? 1ms : 10ms);
  }
}

}  // namespace

void watch() try {
  [[maybe_unused]] static const bool once = [] {
    if (resident_bytes(shared_statm()) == 0)
      throw std::runtime_error("/proc/self/statm cannot be read");
    highest = highest_so_far();
    ticks_between_looks = static_cast<Ticks>(200'000 / Clock::ns_per_tick());
    look(shared_statm());
    if (!support::start_background_work(support::BackgroundWork::host_memory, -1,
                                        [](auto& files) { files.run(keep_looking); }))
      warn(support::shared_descriptors_warning);
    return true;
  }();
} catch (const std::runtime_error& error) {
  Process::get().announce("host_memory", error.what());
}

void refresh(Ticks now) noexcept {
  if (now < next_look.load(std::memory_order_relaxed) || Locking::is_under_way()) return;
  next_look = now + ticks_between_looks;
  const GuestScope guest;
  look(shared_statm());
}

}  // namespace sonde::core::host_memory
