// What the driver asks of a backend. A backend moves the data to its device and takes its memory
// when it is made; the data on the host outlives it.
#pragma once

#include <memory>
#include <vector>

#include "miniapps/lookup/probe.hpp"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

class Backend {
 public:
  virtual ~Backend() = default;

  /// Returns once the device is idle.
  virtual void wait() = 0;

  /// The summed scores of at most Plan::batch items. Returns once they are done.
  virtual std::uint64_t run(Batch batch) = 0;

  /// Keeps the lookups that `watch` chooses, from now on.
  virtual void watch(Watch watch) = 0;

  /// Those kept since watch(), in any order.
  virtual std::vector<Observation> observations() = 0;
};

}  // namespace lookup
