// From addresses to functions, also in libraries that have since been unloaded or deleted.
#pragma once

#include <deque>

#include "model/profile.hpp"
#include "symbols/modules.hpp"
#include "symbols/symbol_table.hpp"

namespace sonde::sampler {

/// An address that keeps its meaning whatever is loaded later.
struct Place {
  static constexpr std::uint32_t nowhere = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t file = nowhere;
  std::uint64_t address = 0;  ///< as in that file

  auto operator<=>(const Place&) const = default;
};

class CodeMap {
 public:
  /// Catches up with the loader. What has gone is still known until the next time.
  void update();
  Place place_of(std::uintptr_t address);
  model::Frame frame_of(Place place);

 private:
  struct File {
    std::string name;
    symbols::SymbolTable symbols;
  };

  std::uint64_t generation_ = 0;
  std::map<std::uintptr_t, symbols::Module> loaded_;  ///< by where they end
  std::map<std::uintptr_t, symbols::Module> loaded_before_;
  std::map<std::string, std::uint32_t> file_numbers_;
  std::deque<File> files_;
};

}  // namespace sonde::sampler
