#pragma once

#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/xsbench/dataset.hpp"

namespace xsbench {

/// A copy of the data set on the current device.
inline DataArrays<miniapp::cuda::DeviceArray> upload(const Dataset& host) {
  const auto copy = []<class T>(const miniapp::HostArray<T>& array) {
    return miniapp::cuda::DeviceArray<T>(array.span());
  };
  return {
      copy(host.points),        copy(host.union_energies), copy(host.index), copy(host.list_sizes),
      copy(host.list_nuclides), copy(host.concentrations), host.nuclides,    host.bins};
}

}  // namespace xsbench
