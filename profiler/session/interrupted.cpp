#include "session/interrupted.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <string_view>

#include "symbols/unwinder.hpp"

namespace sonde::session {
namespace {

using Step = symbols::Unwinder::Step;

bool is_in_the_allocator(std::uintptr_t address) {
  constexpr auto functions =
      std::to_array<std::string_view>({"malloc", "calloc", "realloc", "free", "cfree", "memalign",
                                       "posix_memalign", "aligned_alloc"});
  Dl_info found{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (::dladdr(reinterpret_cast<void*>(address), &found) == 0 || found.dli_sname == nullptr)
    return false;
  std::string_view name = found.dli_sname;
  if (constexpr std::string_view alias = "__libc_"; name.starts_with(alias))
    name.remove_prefix(alias.size());
  return std::ranges::count(functions, name) > 0;
}

}  // namespace

bool has_interrupted_the_allocator() noexcept {
  static constinit symbols::Unwinder unwinder;
  const int errno_before = errno;
  unwinder.ask_the_loader();
  ucontext_t here{};
  ::getcontext(&here);
  symbols::Registers frame = symbols::Registers::of(here);
  symbols::SafeMemory stack;
  // The exit handlers, the signal's handler and the allocator are all close to the top.
  constexpr int most_frames = 32;
  bool is_found = false;
  for (int count = 0; count < most_frames && !is_found; ++count) {
    if (unwinder.step(frame, stack) != Step::to_caller) break;
    is_found = is_in_the_allocator(frame.address);
  }
  errno = errno_before;
  return is_found;
}

}  // namespace sonde::session
