#include "support/function_names.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace sonde::support {

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;  // else a C function named "f" would become "float"
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : symbol;
}

std::string bare_name(std::string_view function) {
  std::string outside;  // of all brackets
  int depth = 0;
  for (const char c : function) {
    if (std::string_view("<({[").find(c) != std::string_view::npos) ++depth;
    if (depth == 0) outside += c;
    if (depth > 0 && std::string_view(">)}]").find(c) != std::string_view::npos) --depth;
  }
  for (const std::string_view empty : {" const", "::::operator"}) {
    for (std::size_t at = 0; (at = outside.find(empty)) != outside.npos;)
      outside.erase(at, empty.size());
  }
  outside.erase(outside.find_last_not_of(" &") + 1);
  outside.erase(0, outside.rfind(' ') + 1);
  for (std::size_t at = 0; (at = outside.find("::::")) != outside.npos;) outside.erase(at, 2);
  return outside.substr(outside.starts_with("::") ? 2 : 0);
}

}  // namespace sonde::support
