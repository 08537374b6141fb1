#pragma once

#include <string>
#include <string_view>

namespace sonde::output {

/// A demangled name for a column of `width` characters. What tells library kernels apart stands in
/// the middle of their names, so a long one first loses its arguments, then its inner namespaces:
/// `cub::~~::DeviceReduceKernel<~~>`. The result may still be too wide.
std::string shorten_kernel_name(std::string_view name, std::size_t width);

}  // namespace sonde::output
