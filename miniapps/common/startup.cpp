#include "miniapps/common/startup.hpp"

#include <cstdio>

#include "miniapps/common/errors.hpp"

namespace miniapp {
namespace {

std::optional<sonde::ConfigManager> configure_profiler(const CommonOptions& options) {
  sonde::ConfigManager profiler;
  const sonde_status status = profiler.add(options.profile);
  const std::string message = "-P: " + profiler.message();
  switch (status) {
    case SONDE_HELP:
      std::fputs(profiler.message().c_str(), stdout);
      return std::nullopt;
    case SONDE_BAD_CONFIG:
      throw BadInput(message + " ('-P help' lists the recipes and options)");
    case SONDE_BAD_OUTPUT:
      throw MissingResource(message);
    case SONDE_NO_GPU:
    case SONDE_OK:
      break;
  }
  if (!profiler.wants_gpu()) return profiler;
  try {
    find_gpu(options);
  } catch (const MissingResource& error) {
    throw MissingResource(std::string("-P: CUDA cannot be measured: ") + error.what());
  }
  // There is a GPU, but something like a debugger holds it: the run is still worth having.
  if (status == SONDE_NO_GPU) std::fprintf(stderr, "sonde: %s\n", profiler.message().c_str());
  return profiler;
}

}  // namespace

std::optional<Startup> start_up(const CommonOptions& options,
                                std::span<const std::string_view> backends) {
  std::optional<Startup> startup;
  together([&] {
    JsonOutput json(options.json);
    if (auto profiler = configure_profiler(options)) {
      startup = {std::move(json), std::move(*profiler), choose_device(options, backends)};
    }
  });
  return startup;
}

}  // namespace miniapp
