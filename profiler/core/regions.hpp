// Opening and closing rows on the calling thread, for the public API and for sources.
#pragma once

#include "core/process.hpp"

namespace sonde::core {

inline ThreadTree& own_tree() {
  if (this_tree != nullptr) [[likely]] {
    return *this_tree;
  }
  return Process::get().claim_tree();
}

/// With `has_named_end`, the region's end will still come, and is no mismatch.
[[gnu::cold]] void note_failed_begin(bool has_named_end) noexcept;

/// Null if memory ran out.
[[gnu::always_inline]] inline Node* begin_row(RowType type, std::string_view name,
                                              bool has_named_end = false) noexcept {
  try {
    return own_tree().stack.enter(type, name);
  } catch (const std::exception&) {
    note_failed_begin(has_named_end);
    return nullptr;
  }
}

[[gnu::cold]] void end_out_of_turn(std::string_view name, Ticks now) noexcept;

[[gnu::always_inline]] inline void end_row(Node* row) noexcept {
  const Ticks now = Clock::now();
  ThreadTree* const own = this_tree;
  if (own != nullptr && own->stack.top() == row) [[likely]] {
    own->stack.leave(*row, now);
  } else {
    end_out_of_turn(row->name, now);
  }
}

}  // namespace sonde::core
