// The frames of GPU work. Each kernel's symbol is demangled once.
#pragma once

#include <map>

#include "sources/gpu/record.hpp"
#include "support/function_names.hpp"
#include "support/numbers.hpp"

namespace sonde::gpu {

/// The source file that nvcc names in the symbol of a kernel with internal linkage, as in
/// `_GLOBAL__N__205bf7b3_7_halo_cu_bcaeaac0`; or else the whole symbol.
inline std::string unit_of(const std::string& symbol) {
  const std::string_view mark = symbol.starts_with("__nv_static_") ? "__" : "_GLOBAL__N__";
  const std::size_t at = symbol.find(mark, 1);
  const std::size_t digits = at == symbol.npos ? at : symbol.find('_', at + mark.size());
  const std::size_t name = digits == symbol.npos ? digits : symbol.find('_', digits + 1);
  if (name == symbol.npos) return symbol;
  const auto length = support::number_in<std::size_t>(symbol.substr(digits + 1, name - digits - 1));
  std::string file = symbol.substr(name + 1, length.value_or(0));
  if (const std::size_t dot = file.rfind('_'); dot != file.npos) file[dot] = '.';
  return file.empty() ? symbol : file;
}

/// Not thread-safe.
class WorkFrames {
 public:
  void learn(const std::string& symbol) {
    if (kernels_.contains(symbol)) return;
    const auto name = symbols_of_name_.try_emplace(support::demangled(symbol)).first;
    kernels_.try_emplace(symbol, Kernel{&*name, ""});
    ++name->second;
  }

  [[nodiscard]] bool knows(const std::string& symbol) const { return kernels_.contains(symbol); }

  /// A kernel gets a file if another one that has been learnt has the same demangled name.
  model::Frame of(const Activity& activity) {
    learn(activity.kernel);
    auto& [name, file] = kernels_.at(activity.kernel);
    if (name->second > 1 && file.empty()) file = unit_of(activity.kernel);
    return model::with_known_roles(
        {.kind = activity.kind,
         .name = name->first,
         .roles = activity.pageable ? model::role::pageable : model::Roles{},
         .direction = activity.direction,
         .location = {.file = file},
         .detail = core::launch_labels().text(activity.label)});
  }

 private:
  struct Kernel {
    const std::pair<const std::string, int>* name;  ///< in symbols_of_name_
    std::string file;
  };

  std::map<std::string, int> symbols_of_name_;
  std::map<std::string, Kernel> kernels_;  ///< by symbol
};

}  // namespace sonde::gpu
