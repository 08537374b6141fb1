// What Linux says of this machine.
#pragma once

#include <filesystem>
#include <string>

namespace sonde::support {

/// The value in the first line of the form `key : value`; empty if there is none.
std::string field_of(const std::filesystem::path& file, std::string_view key);

/// Such as "AMD EPYC 7B13" or "Arm Neoverse V2". Different models have different names.
std::string processor_name(const std::filesystem::path& cpuinfo = "/proc/cpuinfo");

/// How many processors this thread may run on.
int usable_processors();

/// Whether the system is gVisor, which passes for an old Linux.
bool is_gvisor();

/// Whether a timer on CPU time can expire inside a system call, and so make it fail with EINTR.
bool cpu_timers_interrupt_calls();

}  // namespace sonde::support
