#pragma once

#include <memory_resource>
#include <vector>

#include "sources/sampler/mapped_memory.hpp"
#include "symbols/modules.hpp"

namespace sonde::sampler {

/// The loaded modules at one moment. Make it with no lock of the sampler's held: it takes the
/// loader's, and a thread that holds the loader's lock may call dlclose, and so come for the
/// sampler's.
class ModuleList {
 public:
  /// Empty if the loader has done nothing since `known_generation`.
  explicit ModuleList(std::uint64_t known_generation);

  /// For a thread that the program does not know of, and so cannot keep away from fork(): a child
  /// must not inherit the loader's lock.
  static ModuleList between_forks(std::uint64_t known_generation);

 private:
  MappedMemory pages_;
  std::pmr::monotonic_buffer_resource memory_{64 << 10, &pages_};

 public:
  std::uint64_t generation;
  std::pmr::vector<symbols::Extent> extents{&memory_};
  std::pmr::vector<std::pmr::string> paths{&memory_};  ///< empty for the executable
};

/// Call this once, before ModuleList::between_forks().
void watch_for_forks();

}  // namespace sonde::sampler
