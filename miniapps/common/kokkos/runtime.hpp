// Starting Kokkos. Include this only in files that are built with sonde_kokkos_library().
#pragma once

#include <Kokkos_Core.hpp>

#include "miniapps/common/device.hpp"

namespace miniapp::kokkos {

/// Kokkos runs for as long as this lives, once in a process. Declare it ahead of any View.
class Runtime {
 public:
  explicit Runtime(const Device& device) : guard_(settings_for(device)) {}

 private:
#if KOKKOS_VERSION >= 30700
  static Kokkos::InitializationSettings settings_for(const Device& device) {
    Kokkos::InitializationSettings settings;
    settings.set_num_threads(threads_on(device)).set_disable_warnings(true);
    if (device.gpu >= 0) settings.set_device_id(device.gpu);
    return settings;
  }
#else
  static Kokkos::InitArguments settings_for(const Device& device) {
    return {threads_on(device), -1, device.gpu, true};
  }
#endif

  Kokkos::ScopeGuard guard_;
};

/// Host memory that the device copies to and from at full speed.
#ifdef KOKKOS_ENABLE_CUDA
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

constexpr bool is_on_host =
    Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

using Team = Kokkos::TeamPolicy<>::member_type;

/// The team's threads share the calls of `visit` with 0 to `count` - 1, and wait for each other.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void team_for(const Team& team, int count, Visit visit) {
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), visit);
  team.team_barrier();
}

/// The team's scratch memory, which on a GPU is shared memory, as one object.
template <class Memory>
KOKKOS_FORCEINLINE_FUNCTION Memory& scratch_of(const Team& team) {
  // After get_shmem_aligned(), nvcc no longer knows the memory for shared, and its loads are
  // slower.
  auto* const start =
      static_cast<std::byte*>(team.team_shmem().get_shmem(sizeof(Memory) + alignof(Memory)));
  return *reinterpret_cast<Memory*>(
      start + (-reinterpret_cast<std::uintptr_t>(start) & (alignof(Memory) - 1)));
}

/// Teams of `Threads`, of which `Resident` should fit on a multiprocessor.
template <int Threads, int Resident>
auto teams(int count) {
  return Kokkos::TeamPolicy<Kokkos::LaunchBounds<Threads, Resident>>(count, Threads);
}

/// The same, with a `Memory` for each.
template <int Threads, int Resident, class Memory>
auto teams(int count) {
  return teams<Threads, Resident>(count).set_scratch_size(
      0, Kokkos::PerTeam(sizeof(Memory) + alignof(Memory)));
}

}  // namespace miniapp::kokkos
