#include "session/environment.hpp"

#include <dlfcn.h>
#include <fmt/chrono.h>
#include <sonde/sonde.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "core/process.hpp"

namespace sonde::session {
namespace {

constexpr bool built_with_cuda = SONDE_WITH_CUDA;

std::string command_line() {
  std::ifstream file("/proc/self/cmdline");
  std::string line;
  for (std::string word; std::getline(file, word, '\0');) line += (line.empty() ? "" : " ") + word;
  return line;
}

}  // namespace

std::chrono::system_clock::time_point load_time() {
  static const auto time = std::chrono::system_clock::now();
  return time;
}

model::Metadata run_metadata() {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  const std::time_t date = std::chrono::system_clock::to_time_t(load_time());
  return {{"sonde.version", sonde_version()},
          {"cmdline", command_line()},
          {"hostname", host.data()},
          {"pid", std::to_string(::getpid())},
          {"date", fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(date))}};
}

std::unique_ptr<core::GpuListener> open_gpu_listener() {
  if (!built_with_cuda) {
    return std::make_unique<core::AbsentGpu>(
        "this build of Sonde has no CUDA support (build it with '. setup-env.sh cuda')");
  }
  // Found through this library's own run path. It stays loaded, since CUPTI calls into it.
  void* library = ::dlopen("libsonde-cuda.so", RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? ::dlsym(library, "sonde_open_gpu_listener") : nullptr;
  if (entry == nullptr) {
    return std::make_unique<core::AbsentGpu>(
        fmt::format("Sonde's CUDA source could not be loaded ({})", ::dlerror()));
  }
  return std::unique_ptr<core::GpuListener>(
      reinterpret_cast<core::OpenGpuListener*>(entry)(core::source_host()));
}

}  // namespace sonde::session
