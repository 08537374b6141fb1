// What the driver asks of a backend.
#pragma once

#include <memory>
#include <vector>

#include "miniapps/common/device.hpp"
#include "miniapps/xsbench/probe.hpp"

namespace xsbench {

struct Setup {
  Problem problem;
  Method method;
  miniapp::Device device;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Returns once the device is idle.
  virtual void wait() = 0;

  /// The summed scores of at most Method::batch items. Returns once they are done.
  virtual std::uint64_t run(Batch batch) = 0;

  /// Keeps the lookups that `watch` chooses, from now on.
  virtual void watch(Watch watch) = 0;

  /// Those kept since watch(), in any order.
  virtual std::vector<Observation> observations() = 0;
};

/// A backend moves the data to its device and takes its memory when it is made. `data` outlives it.
using MakeBackend = std::unique_ptr<Backend> (*)(const Setup& setup, const Dataset& data);

std::unique_ptr<Backend> make_openmp_backend(const Setup& setup, const Dataset& data);
std::unique_ptr<Backend> make_cuda_backend(const Setup& setup, const Dataset& data);

}  // namespace xsbench
