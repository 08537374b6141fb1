// The entry points, and their first calls. This library links no MPI and knows none of its types,
// so it is safe in any process: it loads the wrappers if they were built for the MPI library that
// the program has, and otherwise passes every call straight on.
#include "sources/mpi/entry.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/recorder.hpp"
#include "symbols/linkage.hpp"

#define CALL(name, action)                                                               \
  SONDE_ASSEMBLY_FUNCTION("sonde_MPI_" #name, SONDE_JUMP_VIA("sonde_entry_MPI_" #name)); \
  asm(".hidden sonde_MPI_" #name);                                                       \
  extern "C" void sonde_MPI_##name();                                                    \
  extern "C" {                                                                           \
  [[gnu::visibility("default")]] constinit sonde::mpi::Entry sonde_entry_MPI_##name{     \
      sonde_first_call, nullptr, "MPI_" #name, sonde_MPI_##name};                        \
  }
#define LARGE(name, action) CALL(name##_c, action)
#include "sources/mpi/calls.inc"

namespace sonde::mpi {
namespace {

using symbols::Linkage;

/// Every MPI library has this function, and no tool a reason to define it.
constexpr const char* mark_of_a_library = "PMPI_Get_library_version";

/// Some tools define PMPI_ functions too. They must not see the calls that Sonde makes itself.
void bind_past_tools(void* wrappers, const Wrappers* inside) {
  const std::optional<Linkage> own = symbols::linkage_at(inside);
  own->for_each_slot([&](const Linkage::Slot& slot) {
    if (!std::string_view(slot.name).starts_with("PMPI_")) return;
    if (void* function = ::dlsym(wrappers, slot.name)) own->fill(slot, function);
  });
}

/// Null if the wrappers cannot be used.
const Wrappers* load_wrappers() {
  // The linker drops the MPI library if libsonde-mpi has all that a program calls.
  const bool has_mpi = sonde_entry_MPI_Init.next != nullptr;
  const void* programs = nullptr;
  symbols::for_each_module([&](const Linkage& module) {
    if (programs == nullptr) programs = module.definition(mark_of_a_library);
  });
  const std::string path = core::recorder().library("mpi-wrappers");
  void* library = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* table = library != nullptr ? ::dlsym(library, "sonde_mpi_wrappers") : nullptr;
  const auto* wrappers = static_cast<const Wrappers*>(table);
  std::string problem;
  if (wrappers == nullptr) {
    problem = std::string("its wrappers could not be loaded (") + ::dlerror() + ")";
  } else if (has_mpi && programs != ::dlsym(library, mark_of_a_library)) {
    problem = another_library;
  }
  core::recorder().announce(model::feature::mpi, problem);
  if (!problem.empty()) return nullptr;
  bind_past_tools(library, wrappers);
  return wrappers;
}

}  // namespace

std::span<Entry* const> all_entries() {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): too long for std::array to be deduced
  static constexpr Entry* all[] = {
#define CALL(name, action) &sonde_entry_MPI_##name,
#define LARGE(name, action) CALL(name##_c, action)
#include "sources/mpi/calls.inc"
  };
  return all;
}

/// `level` is the call's first argument, and means something only for MPI_Pcontrol.
extern "C" [[gnu::used]] void* sonde_resolve_entry(int level, Entry& entry) noexcept {
  if (sonde_entry_MPI_Init.next == nullptr) take_over();
  static const Wrappers* const wrappers = load_wrappers();
  if (entry.next == nullptr) take_over();
  void* function = entry.next;
  if (function == nullptr) {
    core::recorder().warn(std::string(entry.name) + " was called, but no library has it");
    std::abort();  // as the loader would have
  }
  note_limits();
  // No wrapper could pass on its variable arguments, so every call of it comes this way.
  if (&entry == &sonde_entry_MPI_Pcontrol) {
    if (wrappers != nullptr) wrappers->control(level);
    return function;
  }
  if (wrappers != nullptr) function = wrappers->wrap(entry.name, function);
  entry.target = reinterpret_cast<void (*)()>(function);
  return function;
}

}  // namespace sonde::mpi
