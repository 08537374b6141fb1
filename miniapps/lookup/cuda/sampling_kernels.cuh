// Variant 7 draws its samples straight into their buckets.
#pragma once

#include "miniapps/lookup/cuda/bucket_store.cuh"
#include "miniapps/lookup/cuda/warp.cuh"
#include "miniapps/lookup/scoring.hpp"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

constexpr int sampling_threads = 1024;
constexpr int most_samples_per_thread = 18;

/// How the blocks of sample_into_buckets() stride through a batch.
struct Rounds {
  int per_thread;  ///< samples in a round
  Jump next;       ///< skips the draws of one round of all threads
};

constexpr int shared_bytes_per_sample = sizeof(Key) + sizeof(std::uint16_t);

/// Key::bucket() with a fraction of the instructions.
class MaterialTable {
 public:
  __device__ void fill(const Buckets& buckets) {
    for (std::uint64_t cell = threadIdx.x; cell < 1 << bits; cell += blockDim.x) {
      const int low = pick_material(Random{cell << shift}.last_draw());
      const int high = pick_material(Random{((cell + 1) << shift) - 1}.last_draw());
      cells_[cell] = low == high ? buckets.first_in(low) | buckets.count_in(low) << 16U : 0;
    }
  }

  __device__ int bucket_of(Key key, const Buckets& buckets) const {
    const unsigned cell = cells_[key.rest().state >> shift];
    if (cell == 0) return slowly(key, buckets);
    return (cell & 0xFFFFU) + static_cast<int>(key.place_among(cell >> 16U) >> 32U);
  }

 private:
  __device__ __noinline__ static int slowly(Key key, const Buckets& buckets) {
    return key.bucket(buckets);
  }

  static constexpr int bits = 12;
  static constexpr int shift = 63 - bits;
  unsigned cells_[1 << bits];  ///< by the material's draw; 0 where two materials meet
};

/// A block groups a round's samples by bucket in shared memory, so that it needs one atomic for
/// each bucket, and its stores coalesce. Runs of four keys take twice as long as runs of sixteen,
/// so rounds and buckets are both as large as shared memory allows.
__global__ void __launch_bounds__(sampling_threads)
    sample_into_buckets(Batch batch, Rounds rounds, const __grid_constant__ BucketStore store) {
  constexpr int owned = max_buckets / sampling_threads;
  const int round_size = sampling_threads * rounds.per_thread;
  extern __shared__ Key grouped[];
  auto* const targets = reinterpret_cast<std::uint16_t*>(grouped + round_size);
  // For each bucket, in turn: its count, its start in `grouped`, and the way from there to `store`.
  auto* const table = reinterpret_cast<int*>(targets + round_size);
  __shared__ int total;
  __shared__ MaterialTable materials;
  materials.fill(store.buckets);

  const int size = static_cast<int>(batch.size);
  const int bucket_count = store.buckets.count();
  const auto for_own_buckets = [&](auto visit) {
#pragma unroll
    for (int n = 0; n < owned; ++n) {
      const int bucket = n * sampling_threads + threadIdx.x;
      if (bucket < bucket_count) visit(n, bucket);
    }
  };

  const int offset = threadIdx.x * rounds.per_thread;
  int start = blockIdx.x * round_size;
  Random stream = event_stream(batch.first + start + offset);
  for (; start < size; start += gridDim.x * round_size, stream.advance(rounds.next)) {
    const int own_samples = min(rounds.per_thread, size - start - offset);
    // Drawing a key again is cheaper than the registers to keep it.
    const auto for_own_samples = [&](auto visit) {
      Key key = Key::next_in(stream);
      asm volatile("" : "+l"(key.state));  // or the compiler would keep it
#pragma unroll
      for (int i = 0; i < most_samples_per_thread; ++i, key = Key::next_in(key.rest())) {
        if (i < own_samples) visit(i, key);
      }
    };

    for_own_buckets([&](int, int bucket) { table[bucket] = 0; });
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    unsigned places[most_samples_per_thread];  // a bucket, and above it the rank in there
    for_own_samples([&](int i, Key key) {
      const int bucket = materials.bucket_of(key, store.buckets);
      places[i] = bucket | atomicAdd(&table[bucket], 1) << 16U;
    });
    __syncthreads();

    int reserved[owned];
    int own_total = 0;
    for_own_buckets([&](int n, int bucket) {
      reserved[n] = atomicAdd(&store.arrivals(bucket), table[bucket]);
      own_total += table[bucket];
    });
    const int end = running_sum(own_total);
    const int warp_start = lane() == warp_size - 1 ? atomicAdd(&total, end) : 0;
    int next = __shfl_sync(whole_warp, warp_start, warp_size - 1) + end - own_total;
    for_own_buckets([&](int, int bucket) {
      const int count = table[bucket];
      table[bucket] = next;
      next += count;
    });
    __syncthreads();
    for_own_samples([&](int i, Key key) {
      const auto bucket = static_cast<std::uint16_t>(places[i]);
      const int at = table[bucket] + (places[i] >> 16U);
      grouped[at] = key;
      targets[at] = bucket;
    });
    __syncthreads();
    for_own_buckets([&](int n, int bucket) { table[bucket] = reserved[n] - table[bucket]; });
    __syncthreads();

    const int drawn = min(round_size, size - start);
#pragma unroll 4
    for (int at = threadIdx.x; at < drawn; at += sampling_threads) {
      store.put(targets[at], at + table[targets[at]], grouped[at]);
    }
    __syncthreads();
  }
}

/// The first sample of each particle.
__global__ void start_particles(Batch batch, std::uint64_t lookups, Rules rules,
                                const __grid_constant__ BucketStore store) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < batch.size) store.append(Key::next_in(particle_stream(batch.first + i, lookups, rules)));
}

}  // namespace lookup
