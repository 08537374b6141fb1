// Finding the OpenMP runtime that a call was meant for. Python's packages bring several into one
// process, and a region that ran on the wrong one would give wrong results.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "symbols/modules.hpp"

namespace sonde::openmp {

constexpr auto entry_points = std::to_array<std::string_view>({
#define ENTRY(Result, name, PARAMETERS, action) #name,
#include "sources/openmp/entries.inc"
});

constexpr std::size_t entry_point(std::string_view name) {
  std::size_t index = 0;
  while (entry_points.at(index) != name) ++index;
  return index;
}

/// All is looked up at once: a worker must not wait for the loader, whose lock its leader may hold.
/// A Runtime never changes, so all threads share it.
struct Runtime {
  explicit Runtime(const symbols::Module& module);

  /// The runtime that the code at this address is bound to. Any thread may ask.
  static const Runtime& of(const void* caller);

  std::array<void*, entry_points.size()> functions{};
  int (*thread_number)() = nullptr;
  bool has_ompt = false;  ///< LLVM's runtime has these entry points too, and tells of them itself
};

}  // namespace sonde::openmp
