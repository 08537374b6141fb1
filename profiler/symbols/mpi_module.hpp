// Loads the build of one of Sonde's modules that suits the program's MPI library. Open MPI and
// MPICH differ in every type, so a module that includes mpi.h is built once for each family that
// was found.
#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include "support/loader.hpp"
#include "symbols/modules.hpp"

namespace sonde::symbols {

constexpr const char* another_mpi_library =
    "the program's MPI library is not the one that Sonde was built with";

struct MpiModule {
  void* handle = nullptr;  ///< null if there is a problem
  std::string problem;
};

namespace mpi_module {

/// Every MPI library has this function, and no tool a reason to define it.
constexpr const char* mark_of_a_library = "PMPI_Get_library_version";

struct Family {
  const char* suffix;  ///< of the module's name
  const char* hint;
  bool is_linked;  ///< MPICH's relatives give their libraries many names, so its module names none
};

/// By a symbol that belongs to the family's binary interface.
inline std::optional<Family> family_of(const Linkage& library) {
  if (library.variable("ompi_mpi_comm_world") != nullptr)
    return Family{"-openmpi", " (set OpenMPI_ROOT to it, and set Sonde up again)", true};
  if (library.definition("MPIR_Dup_fn") != nullptr)
    return Family{"-mpich", " (set MPICH_ROOT to it, and set Sonde up again)", false};
  return std::nullopt;
}

/// Points the module's calls at the library itself, since some tools define PMPI_ functions too and
/// must not see the calls that Sonde makes. Returns a function that the library lacks, or null.
inline const char* bind(void* module, void* library) {
  const link_map* map = nullptr;
  ::dlinfo(module, RTLD_DI_LINKMAP, static_cast<void*>(&map));
  const std::optional<Linkage> own = linkage_at(map->l_ld);
  const char* missing = nullptr;
  own->for_each_slot([&](const Linkage::Slot& slot) {
    if (!std::string_view(slot.name).starts_with("PMPI_")) return;
    if (void* function = support::find_symbol(library, slot.name)) return own->fill(slot, function);
    // MPI 3 has no sessions, and Sonde asks about one only after the program has begun one.
    if (std::strstr(slot.name, "_session_") == nullptr) missing = slot.name;
  });
  return missing;
}

/// `mark` is the program's mark_of_a_library. Without one, the module's own library will do.
inline MpiModule open(const std::string& path, std::optional<const void*> mark, bool is_linked) {
  void* module = ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (module == nullptr)
    return {nullptr,
            std::string("Sonde's module for MPI could not be loaded (") + ::dlerror() + ")"};
  if (is_linked) {
    if (mark && *mark != support::find_symbol(module, mark_of_a_library))
      return {nullptr, another_mpi_library};
    bind(module, module);
  } else if (const char* missing = bind(module, module_at(*mark)->open())) {  // and keep it loaded
    return {nullptr, std::string("the program's MPI library has no ") + (missing + 1) +
                         ", so it is older than the MPICH that Sonde was built with"};
  }
  return {module, ""};
}

}  // namespace mpi_module

/// `path_of(name)` gives the file of a module. If the program has no MPI, the module brings the
/// library that Sonde was built with. Any thread may call this function.
inline MpiModule open_mpi_module(const std::string& name, bool has_mpi, auto path_of) {
  using namespace mpi_module;
  if (!has_mpi) return open(path_of(name), std::nullopt, true);
  const void* mark = nullptr;
  std::optional<Family> family;
  for_each_module([&](const Linkage& library) {
    if (mark != nullptr) return;
    mark = library.definition(mark_of_a_library);
    if (mark != nullptr) family = family_of(library);
  });
  MpiModule of_family;
  if (family) {
    const std::string path = path_of(name + family->suffix);
    if (::access(path.c_str(), F_OK) == 0) of_family = open(path, mark, family->is_linked);
    if (of_family.handle != nullptr) return of_family;
  }
  MpiModule usual = open(path_of(name), mark, true);
  if (usual.handle != nullptr || !family) return usual;
  if (!of_family.problem.empty()) usual.problem = of_family.problem;
  usual.problem += family->hint;
  return usual;
}

}  // namespace sonde::symbols
