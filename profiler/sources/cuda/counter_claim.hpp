// Finds out whether a GPU's counters can be had, before a sampler asks for them: if PC sampling
// cannot get them, CUPTI makes no more callbacks, and all later calls and kernels are lost.
#pragma once

#include <cupti_profiler_target.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "sources/cuda/driver.hpp"
#include "sources/cuda/profiler_api.hpp"

namespace sonde::cuda {

/// CUPTI reserves the counters for a moment to tell which there are, and fails without harm.
inline std::vector<std::uint8_t> available_counters(CUcontext context) {
  SONDE_CUPTI(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
  std::vector<std::uint8_t> available;
  for (int round = 0; round < 2; ++round) {  // for the size, and for the content
    available.resize(SONDE_CUPTI(cuptiProfilerGetCounterAvailability,
                                 CUpti_Profiler_GetCounterAvailability_Params, .ctx = context,
                                 .counterAvailabilityImageSize = available.size(),
                                 .pCounterAvailabilityImage = available.data())
                         .counterAvailabilityImageSize);
  }
  return available;
}

/// Ranks that share a GPU start together, and would all find its counters free. So each first takes
/// a name in the node's abstract socket namespace, which leaves no file and ends with its process.
class CounterClaim {
 public:
  /// Throws std::runtime_error with the reason, in words for the user.
  CounterClaim(CUcontext context, unsigned device) {
    std::array<char, 32> bus{};
    call_driver("cuDeviceGetPCIBusId", bus.data(), static_cast<int>(bus.size() - 1),
                static_cast<CUdevice>(device));
    sockaddr_un name{.sun_family = AF_UNIX, .sun_path = {}};
    std::snprintf(&name.sun_path[1], sizeof name.sun_path - 1, "sonde-gpu-counters-%s", bus.data());
    if (::bind(socket_.number, reinterpret_cast<sockaddr*>(&name), sizeof name) != 0 &&
        errno == EADDRINUSE)
      throw std::runtime_error("another rank or process under Sonde samples this GPU");
    available_counters(context);
  }

 private:
  struct Socket {
    Socket() = default;
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;
    ~Socket() { ::close(number); }

    int number = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  } socket_;
};

}  // namespace sonde::cuda
