#pragma once

#include <unistd.h>

#include <cstdlib>
#include <list>
#include <vector>

namespace sonde::session {

/// Sets a variable that is not set yet. A plain setenv() before main() would give main() the C
/// library's own array as its `envp`, which the program's next setenv() frees.
inline void offer_variable(const char* name, const char* value) {
  if (std::getenv(name) != nullptr) return;
  static auto& arrays = *new std::list<std::vector<char*>>;
  if (::setenv(name, value, 0) != 0) return;
  char** end = environ;
  while (*end != nullptr) ++end;
  environ = arrays.emplace_back(environ, end + 1).data();
}

}  // namespace sonde::session
