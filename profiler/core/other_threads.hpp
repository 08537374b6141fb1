// How a source learns where another thread is, while that thread is blocked.
#pragma once

#include "core/paths.hpp"

namespace sonde::core {

class ThreadTree;

/// The calling thread's own variable that points to its tree. Safe in a signal handler.
extern "C" [[gnu::visibility("default")]] ThreadTree* const* sonde_detail_tree_variable() noexcept;

/// Where the thread with that tree is; `tree` is null for a thread that has none. Trees are never
/// freed, and any thread may call this.
extern "C" [[gnu::visibility("default")]] PathId sonde_detail_path_in(
    const ThreadTree* tree) noexcept;

}  // namespace sonde::core
