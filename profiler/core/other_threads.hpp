// How a source learns where another thread is, while that thread is blocked.
#pragma once

#include <atomic>

#include "core/clock.hpp"
#include "core/paths.hpp"

namespace sonde::core {

class ThreadTree;

/// A thread adds to it before its variable points to a tree. The kernel copies that variable for
/// another thread, which then reads this count so that it is sure to see the tree complete.
inline constinit std::atomic<std::uint64_t> trees_claimed{0};

/// The calling thread's own variable that points to its tree. Safe in a signal handler.
extern "C" [[gnu::visibility("default")]] ThreadTree* const* sonde_detail_tree_variable() noexcept;

/// Where the thread with that tree is; `tree` is null for a thread that has none. Trees are never
/// freed, and any thread may call this.
extern "C" [[gnu::visibility("default")]] PathId sonde_detail_path_in(
    const ThreadTree* tree) noexcept;

/// The number of a tree's track in a trace, or -1 for null. Safe in a signal handler.
extern "C" [[gnu::visibility("default")]] std::int32_t sonde_detail_track_of(
    const ThreadTree* tree) noexcept;

/// The time of events. Safe in a signal handler.
extern "C" [[gnu::visibility("default")]] Ticks sonde_detail_now() noexcept;

}  // namespace sonde::core
