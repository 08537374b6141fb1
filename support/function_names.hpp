// The names of C++ functions, as reports show them.
#pragma once

#include <string>
#include <string_view>

namespace sonde::support {

/// A C++ symbol as it reads in the source; any other as it is.
std::string demangled(const std::string& symbol);

/// A demangled function without its return type, its arguments of either kind, anonymous namespaces
/// and lambdas: `stencil::Fields::pack`.
std::string bare_name(std::string_view function);

}  // namespace sonde::support
