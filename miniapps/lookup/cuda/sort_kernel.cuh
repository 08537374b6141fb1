// The sort of variant 7, from buckets to one run of keys for each material.
#pragma once

#include <cub/block/block_scan.cuh>

#include "miniapps/lookup/cuda/bucket_store.cuh"

namespace lookup {

constexpr int sort_threads = 1024;
constexpr int most_keys_per_thread = 17;

/// A number for each bin of a bucket: first its count, then its start, and last its end. They have
/// 16 bits; atomics and the scan take them in pairs.
class Bins {
 public:
  static constexpr int bits = 14;

  __device__ void clear() { of_thread_[threadIdx.x] = {}; }

  /// Adds one, and returns what was there.
  __device__ int take(unsigned bin) {
    const unsigned shift = bin % 2 * 16;
    return atomicAdd(&pairs_[bin / 2], 1U << shift) >> shift & 0xFFFFU;
  }

  __device__ int operator[](unsigned bin) const { return numbers_[bin]; }

  __device__ void counts_to_starts() {
    Pairs pairs = of_thread_[threadIdx.x];
    unsigned start = 0;
    for (const unsigned pair : pairs.at) start += pair;
    Scan(scan_memory_).ExclusiveSum((start >> 16U) + (start & 0xFFFFU), start);
    for (unsigned& pair : pairs.at) {
      const unsigned middle = start + (pair & 0xFFFFU);
      const unsigned end = middle + (pair >> 16U);
      pair = start | middle << 16U;
      start = end;
    }
    of_thread_[threadIdx.x] = pairs;
  }

 private:
  using Scan = cub::BlockScan<unsigned, sort_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  static constexpr int count = 1 << bits;
  struct alignas(16) Pairs {
    unsigned at[count / 2 / sort_threads];
  };

  union {
    std::uint16_t numbers_[count];
    unsigned pairs_[count / 2];
    Pairs of_thread_[sort_threads];
  };
  Scan::TempStorage scan_memory_;
};

/// One thread's part of a bucket.
struct OwnKeys {
  int size;  ///< of the bucket
  Key keys[most_keys_per_thread];

  __device__ __forceinline__ void load(const BucketStore& store, int bucket) {
    size = bucket < store.buckets.count() ? store.size_of(bucket) : 0;
    const Key* own = store.keys + bucket * store.capacity + threadIdx.x;
    for_each([&](int i) { keys[i] = own[i * sort_threads]; });
  }

  template <class Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
#pragma unroll
    for (int i = 0; i < most_keys_per_thread; ++i) {
      if (i * sort_threads < size - static_cast<int>(threadIdx.x)) visit(i);
    }
  }
};

/// A block sorts a bucket at a time, in shared memory of the bucket's capacity: by counting into
/// bins of about one key, and then by ranking each key among those of its bin.
__global__ void __launch_bounds__(sort_threads)
    sort_buckets(const __grid_constant__ BucketStore store, Key* sorted, BatchResult* result) {
  extern __shared__ Key binned[];
  __shared__ Bins bins;
  __shared__ int keys_before;  // in the same material

  OwnKeys own;
  own.load(store, blockIdx.x);
  for (int bucket = blockIdx.x; bucket < store.buckets.count(); bucket += gridDim.x) {
    const int size = own.size;
    const int material = store.buckets.material_of(bucket);
    const int first = store.buckets.first_in(material);
    const int count = store.buckets.count_in(material);
    const auto bin_of = [&](Key key) {
      return static_cast<unsigned>(key.place_among(count)) >> (32 - Bins::bits);
    };
    int before = 0;
    for (int other = first + threadIdx.x; other < bucket; other += sort_threads)
      before += store.size_of(other);
    bins.clear();
    if (threadIdx.x == 0) keys_before = 0;
    __syncthreads();
    own.for_each([&](int i) { bins.take(bin_of(own.keys[i])); });
    atomicAdd(&keys_before, before);
    __syncthreads();
    bins.counts_to_starts();
    __syncthreads();
    own.for_each([&](int i) { binned[bins.take(bin_of(own.keys[i]))] = own.keys[i]; });
    own.load(store, bucket + gridDim.x);  // they arrive while this bucket is finished
    __syncthreads();

    Key* const run = sorted + store.start_of(material) + keys_before;
    for (int at = threadIdx.x; at < size; at += sort_threads) {
      const Key key = binned[at];
      const unsigned bin = bin_of(key);
      const int start = bin > 0 ? bins[bin - 1] : 0;
      const int others = bins[bin] - start - 1;
      int position = start;
#pragma unroll 1
      for (int other = start; other < start + others; ++other) {
        // Keys have 63 bits, so adding one cannot overflow.
        const bool is_earlier = other < at;
        position += binned[other + !is_earlier].state < key.state + is_earlier;
      }
      run[position] = key;
    }
    if (threadIdx.x == 0) {
      if (bucket == first + count - 1) result->lookups[material] = keys_before + size;
      if (store.arrivals(bucket) > size) result->overflowed = true;
    }
    __syncthreads();
  }
}

}  // namespace lookup
