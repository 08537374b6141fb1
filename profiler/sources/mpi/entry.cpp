// The entry points, and their first calls. This library links no MPI and knows none of its types,
// so it is safe in any process: it loads the wrappers that were built for the MPI library that
// the program has, and if there are none passes every call straight on.
#include "sources/mpi/entry.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/recorder.hpp"
#include "support/loader.hpp"
#include "symbols/mpi_module.hpp"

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

/// Null if the wrappers cannot be used.
const Wrappers* load_wrappers() {
  // The linker drops the MPI library if libsonde-mpi has all that a program calls.
  const bool has_mpi = sonde_entry_MPI_Init.next != nullptr;
  const symbols::MpiModule module = symbols::open_mpi_module(
      "mpi-wrappers", has_mpi,
      [](const std::string& name) { return core::recorder().library(name); });
  core::recorder().announce(model::feature::mpi, module.problem);
  if (module.handle == nullptr) return nullptr;
  return static_cast<const Wrappers*>(support::find_symbol(module.handle, "sonde_mpi_wrappers"));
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
