// Locks, critical sections and ordered sections. A thread that has to wait for one gets a row.
#pragma once

#include <cstddef>

namespace sonde::openmp {

/// The locks of further runtimes in one process are not followed.
constexpr std::size_t most_runtimes = 4;

/// From now on, follows the locks of the runtime that has this function. Any thread may call this,
/// once for each runtime. It waits for the loader.
void follow_locks(const void* function) noexcept;

}  // namespace sonde::openmp
