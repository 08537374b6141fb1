#include "miniapps/common/device.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <fstream>

#include "miniapps/common/errors.hpp"

namespace miniapp {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::size_t value = line.find(": ");
    if (line.starts_with("model name") && value != line.npos) return line.substr(value + 2);
  }
  return "CPU";
}

struct Availability {
  std::optional<Device> device;
  std::string problem;
};

Availability look_for(std::string_view backend, const CommonOptions& options) {
  if (backend == "openmp") return {Device{"openmp", processor_name()}, ""};
  try {
    return {find_gpu(options), ""};
  } catch (const MissingResource& error) {
    return {std::nullopt, error.what()};
  }
}

std::string available_among(std::span<const std::string_view> backends,
                            const CommonOptions& options) {
  std::vector<std::string_view> names;
  std::ranges::copy_if(backends, std::back_inserter(names),
                       [&](auto name) { return look_for(name, options).device.has_value(); });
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
  if (options.threads) omp_set_num_threads(static_cast<int>(*options.threads));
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
