// Finding the OpenMP runtime that a call was meant for. Python's packages bring several into one
// process, and a region that ran on the wrong one would give wrong results.
#pragma once

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "core/recorder.hpp"
#include "support/loader.hpp"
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
/// All threads share a Runtime.
class Runtime {
 public:
  explicit Runtime(const symbols::Module& module) {
    // The handle is kept, so that the runtime stays loaded.
    void* handle = support::open_library(module.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    for (std::size_t index = 0; index < functions.size(); ++index)
      functions[index] = support::find_symbol(handle, std::string(entry_points[index]).c_str());
    thread_number = reinterpret_cast<int (*)()>(support::find_symbol(handle, any_entry));
    team_size = reinterpret_cast<int (*)()>(support::find_symbol(handle, "omp_get_num_threads"));
    has_ompt = support::find_symbol(handle, "__kmpc_fork_call") != nullptr;
  }

  /// The runtime that the code at this address is bound to. Any thread may ask.
  static const Runtime& of(const void* caller) {
    if (linked == nullptr) return runtime_for(caller);
    static const Runtime& only = runtime_for(nullptr);
    return only;
  }

  std::array<void*, entry_points.size()> functions{};
  int (*thread_number)() = nullptr;
  int (*team_size)() = nullptr;
  bool has_ompt = false;  ///< LLVM's runtime has these entry points too, and tells of them itself
  mutable std::atomic<bool> has_had_region{false};  ///< any leader sets it; nothing else changes

 private:
  static constexpr const char* any_entry = "omp_get_thread_num";

  /// An OpenMP function that the loader has bound for the module at `caller`, outside this library.
  static const void* bound_function(const void* caller) {
    const std::optional<symbols::Linkage> module = symbols::linkage_at(caller);
    const std::optional<symbols::Linkage> own = symbols::linkage_at(any_entry);
    const void* found = nullptr;
    if (!module) return nullptr;
    module->for_each_slot([&](const symbols::Linkage::Slot& slot) {
      const std::string_view name = slot.name;
      if (found != nullptr || (!name.starts_with("omp_") && !name.starts_with("GOMP_"))) return;
      if (!module->holds(*slot.place) && !own->holds(*slot.place)) found = *slot.place;
    });
    return found;
  }

  /// Any function of the runtime, by the loader's own rules: global ones first, then what it needs.
  static const void* function_for(const void* caller) {
    const std::optional<symbols::Module> module = symbols::module_at(caller);
    const void* needed = module ? module->find(any_entry) : nullptr;
    if (module && module->holds(needed)) return needed;  // a tail call from a region
    if (const void* bound = bound_function(caller)) return bound;
    if (const void* global = support::find_symbol(RTLD_DEFAULT, any_entry)) return global;
    if (needed != nullptr) return needed;
    // The linker drops libgomp if this library has all that a program calls.
    void* library = support::open_library("libgomp.so.1", RTLD_NOW | RTLD_LOCAL);
    return library != nullptr ? support::find_symbol(library, any_entry)
                              : symbols::find_elsewhere(any_entry);
  }

  static const Runtime& runtime_for(const void* caller) {
    struct Known {
      std::mutex mutex;  ///< guards both maps, for all threads
      std::map<const void*, const Runtime*> by_caller;
      std::map<std::uintptr_t, std::unique_ptr<Runtime>> by_start;
    };
    static Known& known = *new Known;
    std::unique_lock lock(known.mutex);
    if (const auto found = known.by_caller.find(caller); found != known.by_caller.end())
      return *found->second;
    lock.unlock();  // the loader takes locks of its own
    const std::optional<symbols::Module> module = symbols::module_at(function_for(caller));
    if (!module) {
      core::recorder().warn("OpenMP was called, but no library has it");
      std::abort();  // as the loader would have
    }
    auto runtime = std::make_unique<Runtime>(*module);
    lock.lock();
    const auto& kept = known.by_start.try_emplace(module->begin, std::move(runtime)).first->second;
    return *(known.by_caller[caller] = kept.get());
  }

  /// A runtime that is there from the start comes before any other, for every caller.
  static inline const void* const linked = support::find_symbol(RTLD_DEFAULT, any_entry);
};

}  // namespace sonde::openmp
