// `sonde run` defines no MPI_ symbol, or a serial program that tests for one would find it.
// Instead, when a library that has them is loaded, its own symbols are made to lead to the entry
// points. So a function is there exactly if it would be without Sonde, and another tool's is called
// in its turn.
#include <cstring>
#include <mutex>

#include "core/recorder.hpp"
#include "sources/mpi/entry.hpp"
#include "symbols/modules.hpp"

namespace sonde::mpi {
namespace {

using symbols::Linkage;
using Modules = std::vector<Linkage>;

// Any thread that loads a library sets these flags, even before this library's constructors run.
constinit std::atomic<bool> is_constructed = false;
constinit std::atomic<bool> is_refused = false;
struct Limit {
  const char* note;
  std::atomic<bool> applies = false;
  std::atomic<bool> is_told = false;
};
constinit Limit beneath_a_tool{
    "Ranks on which a PMPI tool comes before Sonde, so that its own calls count as the program's"};
constinit Limit missing_fortran{
    "Ranks on which calls from Fortran are missing for the functions that another PMPI tool wraps"};

void* address_of(const Entry& entry) { return reinterpret_cast<void*>(entry.entry_point); }

Entry* entry_named(const char* name) {
  if (!std::string_view(name).starts_with("MPI_")) return nullptr;
  const auto found = std::ranges::find_if(
      all_entries(), [&](const Entry* entry) { return std::strcmp(entry->name, name) == 0; });
  return found != all_entries().end() ? *found : nullptr;
}

bool is_executable(const Linkage& module) { return module.path().empty(); }

bool has_sondes_exports(const Linkage& module) {
  return module.path().substr(module.path().rfind('/') + 1).starts_with("libsonde-mpi.");
}

/// Calls within the executable do not pass through the loader, so its definitions stay.
bool offers(const Linkage& module, const char* name) {
  return module.definition(name) != nullptr && !is_executable(module) &&
         !has_sondes_exports(module);
}

auto first_to_offer(Modules::const_iterator from, const Modules& modules, const char* name) {
  return std::find_if(from, modules.end(),
                      [&](const Linkage& module) { return offers(module, name); });
}

/// False if no module defines the function, or it has been replaced already.
bool replace_definition(Entry& entry, const Modules& modules) {
  const auto first = first_to_offer(modules.begin(), modules, entry.name);
  if (first == modules.end() || first->definition(entry.name) == address_of(entry)) return false;
  entry.next = first->definition(entry.name);
  entry.target = sonde_first_call;
  if (!first->redefine(entry.name, address_of(entry))) is_refused = true;
  // A tool that asks dlsym() for the next definition must not be led back to the entry point.
  const auto exports = std::find_if(first, modules.end(), has_sondes_exports);
  if (const auto behind = first_to_offer(exports, modules, entry.name); behind != modules.end())
    exports->redefine(entry.name, behind->definition(entry.name));
  return true;
}

/// The slots that the loader has yet to fill will get the entry points from it.
void replace_bound_calls(const Linkage& module) {
  module.for_each_slot([&](const Linkage::Slot& slot) {
    const Entry* entry = entry_named(slot.name);
    if (entry != nullptr && entry->next != nullptr && *slot.place == entry->next)
      module.fill(slot, address_of(*entry));
  });
}

/// For a module whose calls reach MPI by its PMPI_ names alone.
void follow_pmpi_calls(const Linkage& module, auto should_follow) {
  module.for_each_slot([&](const Linkage::Slot& slot) {
    const Entry* entry =
        slot.is_import && slot.name[0] == 'P' ? entry_named(slot.name + 1) : nullptr;
    if (entry != nullptr && entry->next != nullptr && should_follow(*entry, slot.name))
      module.fill(slot, address_of(*entry));
  });
}

/// For a tool that Sonde cannot stand in front of.
void go_beneath(const Linkage& module) {
  follow_pmpi_calls(module, [&](const Entry& entry, const char* /*import*/) {
    if (module.definition(entry.name) == nullptr) return false;
    beneath_a_tool.applies = true;
    return true;
  });
}

/// A tool that has Fortran wrappers of its own would count each call twice if Sonde passed it on.
void follow_fortran(const Linkage& bindings, const Modules& modules) {
  follow_pmpi_calls(bindings, [&](const Entry& entry, const char* import) {
    const auto callee = first_to_offer(modules.begin(), modules, import);
    if (callee != modules.end() && callee->holds(entry.next)) return true;
    missing_fortran.applies = true;
    return false;
  });
}

bool is_fortran_bindings(const Linkage& module) {
  return offers(module, "pmpi_init_") || offers(module, "pmpi_init_f08_");
}

void look_at(Modules modules) {
  static constinit std::mutex mutex;
  static constinit Modules* seen = nullptr;  // by any thread, under the mutex
  const std::scoped_lock lock(mutex);
  const auto first = first_to_offer(modules.begin(), modules, "MPI_Init");
  if (first == modules.end()) return;
  if (seen == nullptr) seen = new Modules;
  const auto is_unseen = [&](const Linkage& module) {
    return std::ranges::count(*seen, module) == 0;
  };
  // A preloaded tool may have been the only one with an MPI_Init so far.
  const bool has_library_come =
      first->definition("MPI_Init") != address_of(*entry_named("MPI_Init")) ||
      std::ranges::any_of(modules, [&](const Linkage& module) {
        return offers(module, "MPI_Init") && is_unseen(module);
      });
  bool has_replaced = false;
  if (has_library_come) {
    for (Entry* entry : all_entries()) has_replaced |= replace_definition(*entry, modules);
  }
  if (has_replaced) std::ranges::for_each(modules, replace_bound_calls);
  for (const Linkage& module : modules) {
    if (!has_replaced && !is_unseen(module)) continue;
    if (is_fortran_bindings(module)) {
      follow_fortran(module, modules);
    } else if (is_executable(module) || !has_replaced) {
      go_beneath(module);
    }
  }
  *seen = std::move(modules);
}

[[gnu::constructor]] void at_load() {
  is_constructed = true;
  take_over();
  note_limits();
}

}  // namespace

void take_over() noexcept try {
  static constinit std::atomic<std::uint64_t> generation = 0;
  const std::uint64_t now = symbols::loader_generation();
  if (generation == now) return;
  bool has_mpi = false;
  std::size_t count = 0;
  symbols::for_each_module([&](const Linkage& module) {
    has_mpi = has_mpi || offers(module, "MPI_Init");
    ++count;
  });
  if (has_mpi) {
    Modules modules;
    modules.reserve(count);  // outside the loader's lock
    symbols::for_each_module([&](const Linkage& module) {
      if (modules.size() < count) modules.push_back(module);
    });
    look_at(std::move(modules));
  }
  generation = now;
} catch (const std::exception&) {
  return;  // out of memory: the report will say that no MPI call came
}

void note_limits() noexcept {
  if (!is_constructed || !core::recorder().wants(model::feature::mpi)) return;
  constexpr auto refusal =
      "the system does not let Sonde change the MPI library's symbols in memory";
  if (is_refused) core::recorder().announce(model::feature::mpi, refusal);
  for (Limit* limit : {&beneath_a_tool, &missing_fortran}) {
    if (limit->applies && !limit->is_told.exchange(true))
      core::recorder().omit(model::feature::mpi, limit->note, 1);
  }
}

}  // namespace sonde::mpi

/// The start-up code that glibc puts in every library calls this function, if there is one, when
/// the library and all that came with it are relocated and before its constructors run. The call
/// tells of each dlopen() without standing in for it, which would change where it looks for
/// libraries.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
  sonde::mpi::take_over();
  sonde::mpi::note_limits();
}
