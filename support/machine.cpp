#include "support/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <cstring>
#include <fstream>
#include <thread>

namespace sonde::support {

std::string field_of(const std::filesystem::path& file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != line.npos) return line.substr(value);
  }
  return "";
}

std::string processor_name() {
  const std::string name = field_of("/proc/cpuinfo", "model name");
  return name.empty() ? "CPU" : name;
}

int usable_processors() {
  cpu_set_t set;
  if (::sched_getaffinity(0, sizeof set, &set) == 0) return CPU_COUNT(&set);
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1U));
}

bool is_gvisor() {
  utsname system{};
  ::uname(&system);
  return std::string_view(system.version).ends_with("Sun Jan 10 15:06:54 PST 2016");
}

bool cpu_timers_interrupt_calls() {
  utsname system{};
  ::uname(&system);
  return !is_gvisor() && ::strverscmp(system.release, "5.10") < 0;
}

}  // namespace sonde::support
