// The names of C++ functions, as reports show them.
#pragma once

#include <string>
#include <string_view>

namespace sonde::support {

/// A C++ symbol as it reads in the source; any other as it is.
std::string demangled(const std::string& symbol);

/// A demangled function without its return type, its arguments of either kind, anonymous namespaces
/// and lambdas: `stencil::Fields::pack`, `Matrix::operator()`. It is empty only if `function` is.
std::string bare_name(std::string_view function);

/// A bare name without its namespaces and classes: `pack`.
std::string_view unqualified(std::string_view bare);

/// The end of what begins at `start` in a demangled name: a pair of brackets with all between them,
/// an operator's name, or else one character.
std::size_t end_of_token(std::string_view name, std::size_t start);

}  // namespace sonde::support
