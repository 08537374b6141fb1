// From places to functions, files and lines.
#pragma once

#include <set>

#include "sources/stacks/code_map.hpp"
#include "sources/stacks/folding.hpp"
#include "symbols/source_lines.hpp"
#include "symbols/source_paths.hpp"

namespace sonde::stacks {

/// It resolves each place once. It calls the host's allocator, and the texts of its frames stay in
/// place. Several threads use it, under the mutex of Code.
class Functions {
 public:
  explicit Functions(CodeMap& map) : map_(map) {}

  /// `places` have the innermost first, and the result has the outermost first.
  std::vector<Function> of(std::span<const Place> places);

 private:
  struct Module {
    std::string_view name;
    symbols::SymbolTable symbols;
    symbols::SourceLines lines;
    symbols::SourcePaths paths{};
  };

  Module& module_of(std::uint32_t file);
  /// The function at a place, and then the functions that are inlined there.
  std::vector<Function> resolve(Place place);
  Function python_function(python::Line line);
  const std::vector<Function>& at(Place place);
  /// What was called from a place, and has left for MPI or CUDA by a jump.
  const std::vector<Function>& tail_caller_at(Place place);
  std::string_view kept(std::string text) { return *texts_.insert(std::move(text)).first; }

  CodeMap& map_;
  std::map<std::uint32_t, std::unique_ptr<Module>> modules_;  ///< by file
  std::map<Place, std::vector<Function>> resolved_;
  std::map<Place, std::vector<Function>> tail_callers_;
  std::set<std::string> texts_;
};

/// What the sampler and the call sites share. There is one, and it is never destroyed.
struct Code {
  static Code& get() {
    static Code& one = *new Code;
    return one;
  }

  Code() { unwinder.ask_the_loader(); }

  std::mutex mutex;  ///< guards the members below
  MappedMemory pages;
  std::pmr::unsynchronized_pool_resource memory{{0, 64 << 10}, &pages};
  CodeMap map{&memory};
  Functions functions{map};
};

}  // namespace sonde::stacks
