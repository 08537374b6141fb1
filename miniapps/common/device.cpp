#include "miniapps/common/device.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

#include "miniapps/common/console.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"
#include "support/machine.hpp"

namespace miniapp {
namespace {

using sonde::support::processor_name;

/// Where Kokkos's default execution space will be. Does not initialise Kokkos.
Device find_kokkos_device(const CommonOptions& options) {
  constexpr std::string_view space = SONDE_KOKKOS_SPACE;
  if (space.empty()) throw MissingResource("this build has no Kokkos (setup-env.sh says why)");
  if (space != "Cuda" && options.device) {
    throw MissingResource(fmt::format("--device names a GPU, and this Kokkos runs on {}", space));
  }
  Device device = space == "Cuda" ? find_gpu(options) : Device{"", processor_name()};
  device.backend = "kokkos";
  device.is_serial = space == "Serial";
  return device;
}

/// Ranks that are not bound to cores of their own would each take all of the node's.
void set_threads(const CommonOptions& options) {
  if (options.threads) {
    omp_set_num_threads(static_cast<int>(*options.threads));
  } else if (world::node().cores > 0 && std::getenv("OMP_NUM_THREADS") == nullptr) {
    const long share = world::node().cores / world::node().ranks;
    omp_set_num_threads(static_cast<int>(std::clamp<long>(share, 1, omp_get_max_threads())));
  }
}

struct Availability {
  std::optional<Device> device;
  std::string problem;
};

Availability look_for(std::string_view backend, const CommonOptions& options) {
  if (backend == "openmp") return {Device{"openmp", processor_name()}, ""};
  try {
    return {backend == "kokkos" ? find_kokkos_device(options) : find_gpu(options), ""};
  } catch (const MissingResource& error) {
    return {std::nullopt, error.what()};
  }
}

std::string available_among(std::span<const std::string_view> backends,
                            const CommonOptions& options) {
  std::vector<std::string_view> names;
  std::ranges::copy_if(backends, std::back_inserter(names),
                       [&](auto name) { return look_for(name, options).device.has_value(); });
  if (names.empty()) names.emplace_back("none");
  return fmt::format("Available: {}", fmt::join(names, ", "));
}

Device named_device(const std::string& name, std::span<const std::string_view> backends,
                    const CommonOptions& options) {
  if (std::ranges::count(backends, name) == 0) {
    throw BadInput(fmt::format("--backend: this miniapp has no backend '{}'. {}", name,
                               available_among(backends, options)));
  }
  const Availability found = look_for(name, options);
  if (!found.device) {
    throw MissingResource(fmt::format("the {} backend is not available: {}. {}", name,
                                      found.problem, available_among(backends, options)));
  }
  return *found.device;
}

}  // namespace

#if !SONDE_WITH_CUDA
Device find_gpu(const CommonOptions& /*options*/) {
  throw MissingResource("this build has no CUDA support (build it with '. setup-env.sh cuda')");
}
#endif

Device choose_device(const CommonOptions& options, std::span<const std::string_view> backends) {
  set_threads(options);
  if (!options.backend.empty()) return named_device(options.backend, backends, options);
  if (options.device) return named_device("cuda", backends, options);
  std::string passed_over;
  for (const std::string_view backend : backends) {
    const Availability found = look_for(backend, options);
    if (found.device) {
      if (!passed_over.empty()) fmt::print("Using the {} backend: {}.\n", backend, passed_over);
      return *found.device;
    }
    passed_over = found.problem;
  }
  throw MissingResource("no backend is available: " + passed_over);
}

int threads_on(const Device& device) { return device.is_serial ? 1 : omp_get_max_threads(); }

void print_device(const Device& device) {
  if (device.gpu < 0 && is_launched() && threads_on(device) > omp_get_num_procs()) {
    fmt::print("Note: {} threads share {} of the cores; try mpirun --bind-to none.\n",
               threads_on(device), omp_get_num_procs());
  }
  print_field("Backend", fmt::format("{} on {}", device.backend, device.name));
  print_field("Threads", std::to_string(threads_on(device)));
}

std::string list_backends(const CommonOptions& options,
                          std::span<const std::string_view> backends) {
  std::string text = "Backends:\n";
  for (const std::string_view backend : backends) {
    const Availability found = look_for(backend, options);
    text += fmt::format("  {:<8}{}\n", backend,
                        found.device ? found.device->name : "not available: " + found.problem);
  }
  return text;
}

}  // namespace miniapp
