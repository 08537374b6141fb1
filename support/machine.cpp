#include "support/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <array>
#include <cstring>
#include <fstream>
#include <thread>

namespace sonde::support {
namespace {

/// On Arm, Linux gives only the numbers of the core's designer and of its design.
std::string arm_core_name(const std::string& implementer, const std::string& part) {
  struct Core {
    std::string_view implementer, part, name;
  };
  static constexpr auto cores = std::to_array<Core>({
      {"0x41", "0xd08", "Arm Cortex-A72"},
      {"0x41", "0xd0b", "Arm Cortex-A76"},
      {"0x41", "0xd0c", "Arm Neoverse N1"},
      {"0x41", "0xd40", "Arm Neoverse V1"},
      {"0x41", "0xd49", "Arm Neoverse N2"},
      {"0x41", "0xd4f", "Arm Neoverse V2"},
      {"0x41", "0xd84", "Arm Neoverse V3"},
      {"0x41", "0xd8e", "Arm Neoverse N3"},
      {"0x43", "0x0af", "Cavium ThunderX2"},
      {"0x46", "0x001", "Fujitsu A64FX"},
      {"0x48", "0xd01", "HiSilicon TaiShan v110"},
      {"0xc0", "0xac3", "AmpereOne"},
  });
  for (const Core& core : cores) {
    if (core.implementer == implementer && core.part == part) return std::string(core.name);
  }
  return "Arm CPU, implementer " + implementer + ", part " + part;
}

}  // namespace

std::string field_of(const std::filesystem::path& file, std::string_view key) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != line.npos) return line.substr(value);
  }
  return "";
}

std::string processor_name(const std::filesystem::path& cpuinfo) {
  if (const std::string part = field_of(cpuinfo, "CPU part"); !part.empty())
    return arm_core_name(field_of(cpuinfo, "CPU implementer"), part);
  const std::string name = field_of(cpuinfo, "model name");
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
