// What all Kokkos variants have in common: the data on the device, and the probe. Include this only
// in files that are built with sonde_kokkos_library().
#pragma once

#include "miniapps/common/host_array.hpp"
#include "miniapps/common/kokkos/runtime.hpp"
#include "miniapps/lookup/backend.hpp"

namespace lookup {

using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

class KokkosBackend : public Backend {
 public:
  explicit KokkosBackend(const Plan& plan) : runtime_(plan.device) {}

  void wait() override { Kokkos::fence(); }
  void watch(Watch watch) override;
  std::vector<Observation> observations() override;

 protected:
  /// A view of the data where the device can read it. On the host that is `data` itself.
  template <class Dataset>
  auto upload(const Dataset& data) {
    return data.view([this](const auto& array) {
      return static_cast<decltype(&std::as_const(array[0]))>(place(std::as_bytes(array.span())));
    });
  }

  Probe probe_;

 private:
  const void* place(std::span<const std::byte> bytes);

  miniapp::kokkos::Runtime runtime_;
  std::vector<Kokkos::View<char*>> data_;
  Kokkos::View<Observation*> slots_;
  Kokkos::View<unsigned long long> seen_;
};

}  // namespace lookup
