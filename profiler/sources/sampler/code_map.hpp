// From addresses to functions, also in libraries that have since been unloaded or deleted.
#pragma once

#include <atomic>
#include <map>
#include <memory_resource>

#include "model/call_tree.hpp"
#include "sources/sampler/module_list.hpp"
#include "symbols/symbol_table.hpp"

namespace sonde::sampler {

/// An address that keeps its meaning whatever is loaded later.
struct Place {
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t file = nowhere;
  std::uint64_t address = 0;  ///< as in the file; with no file, 0 or a mark of capture.hpp

  auto operator<=>(const Place&) const = default;
};

/// Several threads use it, under the sampler's mutex. Only frame_of() calls the host's allocator.
class CodeMap {
 public:
  explicit CodeMap(std::pmr::memory_resource* memory);

  /// Catches up with the loader, and tells the unwinder. What has gone is still known until the
  /// next time.
  void update(const ModuleList& list);
  /// The generation of the last list. Any thread may ask, without the mutex.
  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  Place place_of(std::uintptr_t address);
  model::FrameId frame_of(Place place, model::CallTree& tree);

 private:
  struct Loaded {
    symbols::Extent extent;
    std::pmr::string path;                ///< empty for the executable
    std::uint32_t file = Place::nowhere;  ///< until a sample falls into it
  };
  struct File {
    std::pmr::string path;
    symbols::FileImage image;  ///< until its table is made
  };
  using Modules = std::pmr::map<std::uintptr_t, Loaded>;  ///< by where they end

  std::uint32_t file_of(const Loaded& module);

  std::pmr::memory_resource* memory_;
  std::atomic<std::uint64_t> generation_{0};
  Modules loaded_;
  Modules loaded_before_;
  std::pmr::vector<File> files_;
  std::map<std::uint32_t, symbols::SymbolTable> tables_;  ///< by file
};

}  // namespace sonde::sampler
