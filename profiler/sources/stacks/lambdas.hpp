// GCC's debug information calls every inlined lambda `operator()`, and does not say where it was
// written. The functions that it is inlined into do.
#pragma once

#include "sources/stacks/folding.hpp"

namespace sonde::stacks {

/// The function of the first lambda that a name mentions, as `solve` in `run<solve(int)::<lambda()>
/// >`; empty if it mentions none.
inline std::string author_in(std::string_view name) {
  const std::size_t end = std::min(name.find("::<lambda"), name.find("::{lambda"));
  if (end == name.npos) return "";
  std::size_t start = end;
  for (int depth = 0; start > 0; --start) {
    const char before = name[start - 1];
    depth += before == '>' || before == ')' ? 1 : before == '<' || before == '(' ? -1 : 0;
    if (depth < 0 || (depth == 0 && before == ',')) break;
  }
  std::string author = support::bare_name(name.substr(start, end - start));
  // nvcc gives an anonymous namespace a name.
  if (const std::size_t at = author.find("_GLOBAL__N_"); at != author.npos)
    author.erase(at, author.find("::", at) + 2 - at);
  return author;
}

/// As in `operator() in solve`. `outer` has the outermost function first, and `file` is the
/// lambda's.
inline std::string lambda_name(std::span<const Function> outer, std::string_view file) {
  constexpr std::string_view prefix = "operator() in ";
  for (auto function = outer.rbegin(); function != outer.rend(); ++function) {
    const model::Frame& frame = function->frame;
    // A template has the lambda among its arguments; any other function calls a lambda of its own.
    if (const std::string author = author_in(frame.name); !author.empty())
      return std::string(prefix) + author;
    if (frame.location.file != file) continue;
    return frame.name.starts_with(prefix) ? std::string(frame.name)
                                          : std::string(prefix) + support::bare_name(frame.name);
  }
  return "operator()";
}

}  // namespace sonde::stacks
