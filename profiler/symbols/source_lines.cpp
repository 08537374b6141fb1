#include "symbols/source_lines.hpp"

#include <link.h>

#include <new>

#if SONDE_WITH_BACKTRACE
#include SONDE_BACKTRACE_HEADER

namespace {

constinit thread_local bool is_in_libbacktrace = false;

void ignore_error(void* /*data*/, const char* /*message*/, int /*error*/) {}

/// Makes the state if need be, and marks the thread while libbacktrace runs.
class Reading {
 public:
  Reading(backtrace_state*& state, const std::string& path) {
    if (state == nullptr) state = backtrace_create_state(path.c_str(), 0, ignore_error, nullptr);
    if (state == nullptr) throw std::bad_alloc();
    is_in_libbacktrace = true;
  }
  Reading(const Reading&) = delete;
  ~Reading() { is_in_libbacktrace = false; }
};

using Visit = int(dl_phdr_info*, std::size_t, void*);

}  // namespace

// libbacktrace is made for the running program, and would read every loaded library at once. The
// linker's --wrap shows it a process that has nothing but its file, at the file's own addresses.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __real_dl_iterate_phdr(Visit* visit, void* data);
extern "C" int __wrap_dl_iterate_phdr(Visit* visit, void* data) {
  if (!is_in_libbacktrace) return __real_dl_iterate_phdr(visit, data);
  dl_phdr_info executable{};
  return visit(&executable, sizeof executable, data);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace sonde::symbols {

std::vector<SourceLines::Line> SourceLines::lines_at(std::uint64_t address) {
  constexpr std::size_t deepest_inlining = 128;
  std::vector<Line> lines;
  lines.reserve(deepest_inlining);  // so that nothing is thrown through libbacktrace
  const auto add = [](void* data, std::uintptr_t, const char* file, int line,
                      const char* function) {
    auto& found = *static_cast<std::vector<Line>*>(data);
    if (found.size() == deepest_inlining) found.pop_back();
    if (file != nullptr)
      found.push_back(
          {function != nullptr ? function : "", file, static_cast<std::uint32_t>(line)});
    return 0;
  };
  const Reading reading(state_, path_);
  backtrace_pcinfo(state_, address, add, ignore_error, &lines);
  return lines;
}

SourceLines::Symbol SourceLines::symbol_at(std::uint64_t address) {
  Symbol symbol;
  const auto keep = [](void* data, std::uintptr_t, const char* name, std::uintptr_t start,
                       std::uintptr_t) {
    if (name != nullptr) *static_cast<Symbol*>(data) = {name, start};
  };
  const Reading reading(state_, path_);
  backtrace_syminfo(state_, address, keep, ignore_error, &symbol);
  return symbol;
}

}  // namespace sonde::symbols
#else
namespace sonde::symbols {

std::vector<SourceLines::Line> SourceLines::lines_at(std::uint64_t /*address*/) { return {}; }
SourceLines::Symbol SourceLines::symbol_at(std::uint64_t /*address*/) { return {}; }

}  // namespace sonde::symbols
#endif
