// What a module of GPU code can do that CUPTI has no records for, read from its ELF image.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sonde::cuda {

/// Kernels have their mangled names.
struct Cubin {
  std::vector<std::string> parents;          ///< kernels that can launch child kernels
  std::vector<std::string> graph_launchers;  ///< kernels that can launch graphs
  std::uint64_t managed_bytes = 0;           ///< of its `__managed__` variables
};

/// Empty for anything but a whole image.
Cubin read_cubin(std::string_view image);

}  // namespace sonde::cuda
