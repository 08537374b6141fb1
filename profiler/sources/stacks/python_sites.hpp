// Recognising a call site in Python, where many lines have the very same native stack.
#pragma once

#include <unordered_map>

#include "core/paths.hpp"
#include "sources/stacks/python_frames.hpp"
#include "symbols/safe_memory.hpp"

namespace sonde::stacks::python {

/// For a stack that passes through the interpreter, KnownStacks has only the number of its *native
/// part*. The site follows from that number and a hash of the Python frames. Only one thread uses
/// it.
class KnownSites {
 public:
  static bool is_a_native_part(core::SiteId number) { return (number & mark) != 0; }
  core::SiteId new_native_part() { return mark | ++native_parts_; }

  [[gnu::noinline]] core::SiteId find(core::SiteId native_part) const {
    const Interpreter* const python = interpreter;
    if (python == nullptr || !python->is_readable()) return core::no_site;
    // An interpreter that shuts down frees the states of the threads that still run.
    const auto hash = is_trusted_ && python->is_finalizing() == 0
                          ? hash_of_own_calls(*python, TrustedMemory())
                          : hash_of_own_calls(*python, symbols::ScatteredMemory());
    const auto found = hash ? sites_.find(mixed(*hash, native_part)) : sites_.end();
    return found != sites_.end() ? found->second : core::no_site;
  }

  /// For the Python frames that the thread has now.
  void add(core::SiteId native_part, core::SiteId site) {
    constexpr std::size_t most_sites = 1U << 16U;
    const Interpreter* const python = interpreter;
    if (python == nullptr || !python->is_readable()) return;
    const auto hash = hash_of_own_calls(*python, symbols::ScatteredMemory());
    is_trusted_ = hash.has_value();
    if (sites_.size() == most_sites) sites_.clear();
    if (hash) sites_[mixed(*hash, native_part)] = site;
  }

 private:
  static constexpr core::SiteId mark = 1U << 31U;

  std::unordered_map<std::uint64_t, core::SiteId> sites_;
  core::SiteId native_parts_ = 0;
  bool is_trusted_ = false;  ///< checked reads have found the thread's frames as the layout says
};

}  // namespace sonde::stacks::python
