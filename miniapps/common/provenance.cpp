#include "miniapps/common/provenance.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <fstream>

#include "support/machine.hpp"

namespace miniapp {
namespace {

const std::time_t start = std::time(nullptr);

/// The driver's library has the version in its name, as in libcuda.so.580.95.05. Unlike
/// /proc/driver, it is there in every container.
std::string driver_version() {
  constexpr std::string_view stem = "/libcuda.so.";
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    const std::size_t found = line.rfind(stem);
    if (found == line.npos) continue;
    const std::size_t first = found + stem.size();
    const std::string version = line.substr(first, line.find(' ', first) - first);
    return version.size() > 1 ? version : "unknown";
  }
  return "";
}

std::vector<std::string> command() {
  std::ifstream file("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

}  // namespace

Provenance provenance() {
  utsname system{};
  ::uname(&system);
  return {.host = system.nodename,
          .date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(start)),
          .cpu = sonde::support::processor_name(),
          .driver = driver_version(),
          .compiler = SONDE_COMPILER,
          .compiler_flags = SONDE_FLAGS,
          .cuda_compiler = SONDE_CUDA_COMPILER,
          .command = command()};
}

}  // namespace miniapp
