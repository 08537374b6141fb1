#include "sources/cuda/cupti.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace sonde::cuda {
namespace {

bool is_cupti(const symbols::Module& module) { return module.name().starts_with("libcupti"); }

std::uint32_t version_of(void* library) {
  std::uint32_t version = 0;
  if (void* get = library != nullptr ? ::dlsym(library, "cuptiGetVersion") : nullptr)
    reinterpret_cast<decltype(&cuptiGetVersion)>(get)(&version);
  return version;
}

/// From CUDA 11.8 to 13, a new version of a record has only added fields.
bool has_known_records(std::uint32_t version) { return version >= 18 && version < 140000; }

Cupti* choose() {
  const std::vector<symbols::Module> modules = symbols::loaded_modules();
  const auto own = std::ranges::find_if(modules, [](const symbols::Module& module) {
    return module.holds(reinterpret_cast<void*>(&choose));
  });
  void* handle = nullptr;
  for (auto module = modules.begin(); module != own && handle == nullptr; ++module) {
    void* candidate = is_cupti(*module) ? module->open() : nullptr;
    if (has_known_records(version_of(candidate))) handle = candidate;
  }
  if (handle == nullptr) handle = own->open();  // which finds the CUPTI that Sonde is linked to
  const void* inside = handle != nullptr ? ::dlsym(handle, "cuptiSubscribe") : nullptr;
  const auto chosen = std::ranges::find_if(
      modules, [&](const symbols::Module& module) { return module.holds(inside); });
  return new Cupti{handle, chosen != modules.end() ? *chosen : symbols::Module{},
                   version_of(handle), chosen < own,
                   static_cast<std::size_t>(std::ranges::count_if(modules, is_cupti))};
}

}  // namespace

void* Cupti::find(const char* name) const {
  void* found = handle != nullptr ? ::dlsym(handle, name) : nullptr;
  if (found == nullptr) ::dlerror();  // or the program would find the error
  return found;
}

const char* Cupti::name_of(CUptiResult result) const {
  const char* name = "an unknown error";
  GetResultString(result, &name);
  return name;
}

std::size_t Cupti::later_copies() const {
  const std::size_t copies = std::ranges::count_if(symbols::loaded_modules(), is_cupti);
  return copies - std::min(copies, first_copies);
}

const Cupti& cupti() {
  static const Cupti* const chosen = choose();
  return *chosen;
}

}  // namespace sonde::cuda
