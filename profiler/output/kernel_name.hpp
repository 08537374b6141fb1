#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace sonde::output {

/// A demangled name for a column of `width` characters. What tells library kernels apart stands in
/// the middle of their names, so a long one first loses its arguments, then its inner namespaces:
/// `cub::~~::DeviceReduceKernel<~~>`. The result may still be too wide.
inline std::string shorten_kernel_name(std::string_view name, std::size_t width) {
  constexpr std::size_t none = std::string_view::npos;
  if (name.size() <= width) return std::string(name);
  if (name.starts_with("void ")) name.remove_prefix(5);

  std::size_t arguments = name.find_first_of("<(");
  while (arguments != none && name.substr(arguments).starts_with("(anonymous namespace)")) {
    arguments = name.find_first_of("<(", arguments + 1);
  }
  if (arguments == none) return std::string(name);
  const std::string_view function = name.substr(0, arguments);
  const std::string_view rest = name[arguments] == '<' ? "<~~>" : "(~~)";

  const std::size_t outer = function.find("::");
  const std::size_t inner = function.rfind("::");
  if (function.size() + rest.size() <= width || outer == inner)
    return fmt::format("{}{}", function, rest);
  return fmt::format("{}::~~{}{}", function.substr(0, outer), function.substr(inner), rest);
}

}  // namespace sonde::output
