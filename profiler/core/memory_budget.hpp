// The share of memory that the profiler may take from the program. All of it is thread-safe.
#pragma once

#include <malloc.h>
#include <sys/resource.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <thread>

#include "core/guest.hpp"
#include "support/free_memory.hpp"

namespace sonde::core::memory_budget {

constexpr std::uint64_t mib = 1U << 20U;
constexpr support::Headroom beside_tables{0, 15, 2048 * mib};
constexpr support::Headroom beside_report{0, 3, 2048 * mib};
constexpr std::uint64_t least_step = mib / 4;

// Any thread that makes a path or a node reads and writes the four counters, without a lock.
inline std::atomic<std::uint64_t> taken{0};
inline std::atomic<std::uint64_t> needed_for_report{0};
inline std::atomic<std::uint64_t> granted{least_step};
inline std::atomic<std::uint64_t> refusals{0};

/// Small tables are not worth reading the many files of the control groups for.
inline std::uint64_t free_bytes() {
  const GuestScope guest;
  return std::min(support::memory_left_under_limits(),
                  taken < 4 * mib ? support::unlimited : support::memory_left_on_node());
}

/// Counts what a table of paths has grown by, and the most that the growth adds to the memory that
/// making a report takes.
inline void note_taken(std::size_t bytes, std::size_t bytes_in_report) noexcept {
  taken += bytes;
  needed_for_report += bytes_in_report;
}

/// Whether the tables of paths are large enough for a report to take noticeable time and memory.
inline bool is_much_taken() noexcept { return taken >= least_step; }

/// Whether the tables of paths may grow further. They take a sixteenth of the free memory, or more
/// if 2 GiB stay free.
inline bool may_grow() noexcept try {
  const std::uint64_t now = taken;
  if (now < granted) return true;
  constexpr std::uint64_t refusals_between_looks = 1U << 16U;
  if (refusals > 0 && refusals++ % refusals_between_looks != 0) return false;
  const std::uint64_t step = std::max(least_step, now / 8);
  const bool is_granted = beside_tables.allows(now, step, free_bytes());
  if (is_granted) granted = now + step;
  refusals = is_granted ? 0 : 1;
  return is_granted;
} catch (const std::exception&) {
  refusals = 1;
  return false;
}

/// Throws std::bad_alloc if a report of tables of this size would not fit, or `beside_program`
/// would take more than a quarter of the free memory. To try would fail the allocations of the
/// program's threads, or in a control group get the process killed.
inline void require_room_for_report(bool beside_program) {
  if (!is_much_taken()) return;
  const std::uint64_t needed = needed_for_report;
  const std::uint64_t free = free_bytes();
  if (needed > free || (beside_program && !beside_report.allows(0, needed, free)))
    throw std::bad_alloc();
}

/// glibc reserves 64 MiB of address space for each thread that allocates, as the profiler makes its
/// own threads and the threads of the program do. Under `ulimit -v`, this makes threads share such
/// arenas beyond a sixteenth of the limit.
inline void limit_arenas() noexcept {
  rlimit limit{};
  if (::getrlimit(RLIMIT_AS, &limit) != 0 || std::getenv("MALLOC_ARENA_MAX") != nullptr) return;
  const std::uint64_t arenas = 1 + limit.rlim_cur / 16 / (64 * mib);
  constexpr std::uint64_t usual_per_processor = 8;
  if (arenas < usual_per_processor * std::thread::hardware_concurrency())
    ::mallopt(M_ARENA_MAX, static_cast<int>(arenas));
}

}  // namespace sonde::core::memory_budget
