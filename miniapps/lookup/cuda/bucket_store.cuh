// Where variant 7 keeps its samples on the GPU, and how a miniapp's kernel gets at them.
#pragma once

#include "miniapps/lookup/buckets.hpp"

namespace lookup {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFF;

constexpr int fine_per_coarse = 64;
constexpr int fine_capacity = 4608;
constexpr int coarse_capacity = fine_per_coarse * fine_capacity;
constexpr int max_coarse_buckets = 256;

template <int capacity>
struct BucketStore {
  int* sizes;        ///< [bucket]
  double* energies;  ///< [bucket][capacity]
  bool* overflowed;  ///< some bucket was too small, and the whole batch is void

  __device__ int size_of(int bucket) const {
    const int size = sizes[bucket];
    return *overflowed ? 0 : size;
  }
  __device__ double* energies_of(int bucket) const { return energies + capacity * bucket; }
};
using CoarseStore = BucketStore<coarse_capacity>;
using FineStore = BucketStore<fine_capacity>;

/// A batch, in fine buckets that are each of one material and sorted by energy.
struct SortedLookups {
  Buckets coarse;
  FineStore store;
  unsigned long long* score;

  [[nodiscard]] unsigned fine_buckets() const { return coarse.count() * fine_per_coarse; }
  __device__ int material_of(int bucket) const {
    return coarse.material_of(bucket / fine_per_coarse);
  }

  /// Every lane of a warp calls this, with its own sum.
  __device__ void add_score(unsigned own) const {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      own += __shfl_down_sync(whole_warp, own, distance);
    }
    if (threadIdx.x % warp_size == 0) atomicAdd(score, own);
  }
};

}  // namespace lookup
