// The share of memory that the profiler may take from the program. All of it is thread-safe.
#pragma once

#include <cstddef>

namespace sonde::core::memory_budget {

/// Counts what a table of paths has grown by, and the most that the growth adds to the memory that
/// making a report takes.
void note_taken(std::size_t bytes, std::size_t bytes_in_report) noexcept;

/// Whether the tables of paths are large enough for a report to take noticeable time and memory.
bool is_much_taken() noexcept;

/// Whether the tables of paths may grow further. They take a sixteenth of the free memory, or more
/// if 2 GiB stay free.
bool may_grow() noexcept;

/// Throws std::bad_alloc if a report of tables of this size would not fit, or `beside_program`
/// would take more than a quarter of the free memory. To try would fail the allocations of the
/// program's threads, or in a control group get the process killed.
void require_room_for_report(bool beside_program);

/// glibc reserves 64 MiB of address space for each thread that allocates, as the profiler makes its
/// own threads and the threads of the program do. Under `ulimit -v`, this makes threads share such
/// arenas beyond a sixteenth of the limit.
void limit_arenas() noexcept;

}  // namespace sonde::core::memory_budget
