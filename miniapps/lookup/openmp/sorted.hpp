// Variant 7 on the CPU: samples go straight into buckets that fit a core's cache, and each thread
// sorts a bucket and hands it to the miniapp's sweep.
#pragma once

#include <functional>
#include <span>

#include "miniapps/lookup/openmp/backend.hpp"

namespace lookup {

/// How many copies of the last energy follow the energies of a sweep.
constexpr std::size_t sweep_padding = 32;

class OpenmpSorted final : public OpenmpBackend {
 public:
  /// The summed scores of lookups in one material at rising energies.
  using Sweep =
      std::function<std::uint64_t(int material, std::span<const double> energies, const Probe&)>;

  OpenmpSorted(const Plan& plan, Sweep sweep);
  ~OpenmpSorted() override;

  std::uint64_t run(Batch batch) override;

 private:
  class Store;

  Sweep sweep_;
  std::vector<std::unique_ptr<Store>> stores_;  ///< one for each thread that samples
};

}  // namespace lookup
