// Choosing where a miniapp runs.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "miniapps/common/command_line.hpp"

namespace miniapp {

struct Device {
  std::string backend;
  std::string name;
  int gpu = -1;  ///< its CUDA number; negative for the host
  std::uint64_t gpu_bytes = 0;
  bool is_serial = false;  ///< a Kokkos that has no threads
};

/// In order of preference. Kokkos comes after one that is always there, so it runs only by name.
constexpr std::array<std::string_view, 3> all_backends{"cuda", "openmp", "kokkos"};

/// Calls the one of the three that is for the device. One that this build lacks need not be
/// defined.
template <class Cuda, class Kokkos, class Openmp>
auto for_backend(const Device& device, [[maybe_unused]] Cuda cuda, [[maybe_unused]] Kokkos kokkos,
                 Openmp openmp) {
#if SONDE_WITH_CUDA
  if (device.backend == "cuda") return cuda();
#endif
#if SONDE_WITH_KOKKOS
  if (device.backend == "kokkos") return kokkos();
#endif
  if (device.backend != "openmp")
    throw std::logic_error("this build has no backend " + device.backend);
  return openmp();
}

/// Takes the backend that the options name, or else the first of `backends` that is available, and
/// says so if that is not the first. Sets the number of host threads. Throws if there is none.
Device choose_device(const CommonOptions& options, std::span<const std::string_view> backends);

int threads_on(const Device& device);

/// Prints the lines Backend and Threads.
void print_device(const Device& device);

/// For --list: a line for each backend, with its device or why it has none.
std::string list_backends(const CommonOptions& options, std::span<const std::string_view> backends);

/// The GPU that the options ask for. Throws MissingResource with the reason if there is none.
/// Creates no context, so that the first real call pays for that in plain view of the profiler.
Device find_gpu(const CommonOptions& options);

}  // namespace miniapp
