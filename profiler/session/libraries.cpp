#include "session/libraries.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "support/free_memory.hpp"

namespace sonde::session {

namespace fs = std::filesystem;

fs::path library_path(std::string_view name) {
  static const auto* const directory = [] {
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&library_path), &own);
    std::error_code unknown;
    return new fs::path(fs::canonical(own.dli_fname, unknown).parent_path());
  }();
  return *directory / fmt::format("libsonde-{}.so", name);
}

void* load_symbol(std::string_view name, const char* symbol) {
  constexpr std::uint64_t least_memory = 64U << 20U;  // a few times what the largest takes
  if (support::memory_left_under_limits() < least_memory)
    throw std::runtime_error(fmt::format("there is not enough memory to load libsonde-{}", name));
  void* library = ::dlopen(library_path(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? ::dlsym(library, symbol) : nullptr;
  if (entry != nullptr) return entry;
  throw std::runtime_error(fmt::format("libsonde-{} could not be loaded ({})", name, ::dlerror()));
}

const char* why_unbuilt(std::string_view source) {
  if (constexpr bool has_cuda = SONDE_WITH_CUDA;
      !has_cuda && (source == "cuda" || source == "nvtx"))
    return "this build of Sonde has no CUDA support (build it with '. setup-env.sh cuda')";
  if (constexpr bool has_mpi = SONDE_WITH_MPI; !has_mpi && source == "mpi")
    return "this build of Sonde has no MPI support (build it with '. setup-env.sh mpi')";
  return nullptr;
}

bool names_library(const char* variable, std::string_view name) {
  const char* value = std::getenv(variable);
  std::error_code missing;
  return value != nullptr && fs::equivalent(value, library_path(name), missing);
}

}  // namespace sonde::session
