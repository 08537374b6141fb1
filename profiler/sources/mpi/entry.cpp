// The MPI_ functions of libsonde-mpi. It links no MPI and knows none of its types, so it is safe in
// any process: at the first call it loads the wrappers if they were built for the MPI library that
// the program has, and otherwise passes every call straight on.
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

#include "core/source.hpp"
#include "symbols/modules.hpp"

namespace {

using namespace sonde;

/// MPI's arguments are integers and pointers, and no function has more than these.
using Word = std::uintptr_t;
using Function = int(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

using FindWrapper = void*(const char* name);

/// Null if the wrappers cannot be used.
FindWrapper* load_wrappers() {
  // The linker drops the MPI library if this one has all that a program calls.
  const bool has_mpi = symbols::find_elsewhere("MPI_Init") != nullptr;
  const void* programs = symbols::find_elsewhere("PMPI_Init");
  void* library = ::dlopen(core::host().library("mpi-wrappers").c_str(), RTLD_LAZY | RTLD_LOCAL);
  std::string problem;
  if (library == nullptr) {
    problem = std::string("its wrappers could not be loaded (") + ::dlerror() + ")";
  } else if (has_mpi && programs != ::dlsym(library, "PMPI_Init")) {
    problem = "the program's MPI library is not the one that Sonde was built with";
  }
  core::host().announce(model::need::mpi, problem);
  return problem.empty()
             ? reinterpret_cast<FindWrapper*>(::dlsym(library, "sonde_find_mpi_wrapper"))
             : nullptr;
}

[[gnu::cold, gnu::noinline]] Function* resolve(const char* name) {
  static FindWrapper* const find_wrapper = load_wrappers();
  void* function = find_wrapper != nullptr ? find_wrapper(name) : symbols::find_elsewhere(name);
  if (function == nullptr) {
    core::host().warn(std::string(name) + " was called, but no library has it");
    std::abort();  // as the loader would have
  }
  return reinterpret_cast<Function*>(function);
}

/// An entry point is a bare jump to its target. The first one finds the real target.
template <const char* const& name>
struct Entry {
  template <class... Words>
  [[gnu::no_sanitize_address]] static int first_call(Words... words) {
    Function* const found = resolve(name);
    target.store(found, std::memory_order_release);
    return found(words...);
  }
  static inline std::atomic<Function*> target{first_call};
};

}  // namespace

#define CALL(name, action)                                                                       \
  constexpr const char* name_of_##name = "MPI_" #name;                                           \
  extern "C" [[gnu::visibility("default"), gnu::no_sanitize_address]] int MPI_##name(            \
      Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k,    \
      Word l, Word m) {                                                                          \
    return Entry<name_of_##name>::target.load(std::memory_order_relaxed)(a, b, c, d, e, f, g, h, \
                                                                         i, j, k, l, m);         \
  }
#include "sources/mpi/calls.inc"
