#include "core/host_memory.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "core/guest.hpp"
#include "core/process.hpp"
#include "support/quiet_thread.hpp"

namespace sonde::core::host_memory {
namespace {

using namespace std::chrono_literals;

std::atomic<Ticks> next_look{0};
std::atomic<Ticks> ticks_between_looks{0};
std::atomic<std::uint64_t> highest{0};

/// 0 if unknown. The file is opened anew, since the host may close any descriptor.
std::uint64_t resident_bytes() {
  std::array<char, 128> text{};
  const int fd = ::open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  const bool is_read = ::read(fd, text.data(), text.size() - 1) > 0;
  ::close(fd);
  unsigned long long pages = 0;
  return is_read && std::sscanf(text.data(), "%*s %llu", &pages) == 1 ? pages * ::getpagesize() : 0;
}

std::uint64_t highest_so_far() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

void look() {
  const GuestScope guest;
  const std::uint64_t now = resident_bytes();
  // A new record is known exactly, however short it was.
  const std::uint64_t record = highest_so_far();
  const bool is_new_record = highest.exchange(record) < record;
  if (now > 0) Process::get().set_in_use(model::host_memory, now, is_new_record ? record : now);
}

}  // namespace

bool watch() {
  static const bool is_watched = [] {
    if (resident_bytes() == 0) return false;
    highest = highest_so_far();
    ticks_between_looks = static_cast<Ticks>(200'000 / Clock::ns_per_tick());
    look();
    support::quiet_thread([] {
      for (support::HostWatch host; !host.has_left();) {
        const bool is_needed = (demand.running.get() & model::need::host_memory) != 0;
        if (is_needed) look();
        std::this_thread::sleep_for(is_needed ? 1ms : 10ms);
      }
    }).detach();
    return true;
  }();
  return is_watched;
}

void refresh(Ticks now) noexcept {
  if (now < next_look.load(std::memory_order_relaxed) || Locking::is_under_way()) return;
  next_look = now + ticks_between_looks;
  look();
}

}  // namespace sonde::core::host_memory
