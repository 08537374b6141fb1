// What one kernel is called when no other kernel is like it.
#pragma once

#include <string>
#include <string_view>

namespace sonde::analysis {

struct KernelStem {
  /// The Kokkos label; or else the function around the kernel's lambda; or else the kernel without
  /// its namespaces, and with its functor if it has one.
  std::string name;
  std::string arguments{};  ///< of a template whose arguments are short and plain: `<float, 4>`
};

KernelStem kernel_stem(std::string_view full_name, std::string_view label);

}  // namespace sonde::analysis
