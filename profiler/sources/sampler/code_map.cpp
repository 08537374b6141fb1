#include "sources/sampler/code_map.hpp"

#include <utility>

#include "support/function_names.hpp"

namespace sonde::sampler {

void CodeMap::update() {
  const std::uint64_t generation = symbols::loader_generation();
  if (std::exchange(generation_, generation) == generation) return loaded_before_.clear();
  loaded_before_ = std::exchange(loaded_, {});
  for (symbols::Module& module : symbols::loaded_modules()) loaded_.emplace(module.end, module);
}

Place CodeMap::place_of(std::uintptr_t address) {
  for (const auto* modules : {&loaded_, &loaded_before_}) {
    const auto found = modules->upper_bound(address);
    if (found == modules->end() || address < found->second.begin) continue;
    const symbols::Module& module = found->second;
    const auto [number, is_new] = file_numbers_.try_emplace(module.path, files_.size());
    if (is_new) files_.push_back({module.name(), symbols::SymbolTable(module.file())});
    return {number->second, address - module.bias};
  }
  return {};
}

model::Frame CodeMap::frame_of(Place place) {
  if (place.file == Place::nowhere) return {"", "(no module)"};
  File& file = files_[place.file];
  const auto* function = file.symbols.function_at(place.address);
  if (function == nullptr) return {"", file.name};
  const std::string_view unversioned = function->symbol.substr(0, function->symbol.find('@'));
  return {support::demangled(std::string(unversioned)), file.name};
}

}  // namespace sonde::sampler
