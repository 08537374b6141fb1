// How variant 7 keeps its samples on the GPU. Energies are uniform, so buckets of a fixed capacity
// need no counting pass.
#pragma once

#include "miniapps/lookup/buckets.hpp"

namespace lookup {

/// A sample, as the state of its stream once the energy is drawn. Keys sort as energies do, and in
/// history mode a key is all there is to a particle.
struct Key {
  std::uint64_t state;

  /// The next sample of `stream`.
  __device__ static Key next_in(Random stream) {
    stream.advance(Jump{});
    return {stream.state};
  }

  __device__ double energy() const { return Random{state}.last_draw(); }
  __device__ int material() const { return pick_material(Random{state}.draw()); }

  /// The stream after this sample.
  __device__ Random rest() const { return {next_in({state}).state}; }

  /// Among `buckets` equal ranges of energy: the upper 32 bits say in which, the lower ones where.
  __device__ std::uint64_t place_among(unsigned buckets) const {
    return std::uint64_t{static_cast<unsigned>(state >> 31U)} * buckets;
  }

  __device__ int bucket(const Buckets& buckets) const {
    const int own = material();
    return buckets.first_in(own) + static_cast<int>(place_among(buckets.count_in(own)) >> 32U);
  }
};

constexpr int max_buckets = 3072;

struct BucketStore {
  Buckets buckets;
  int capacity;
  int spacing;    ///< of the counters
  int* counters;  ///< [bucket][spacing]
  Key* keys;      ///< [bucket][capacity]

  /// Goes on counting past the capacity.
  __device__ int& arrivals(int bucket) const { return counters[bucket * spacing]; }
  __device__ int size_of(int bucket) const { return min(arrivals(bucket), capacity); }

  /// Where the keys of a material start, here and once they are sorted.
  HOST_DEVICE int start_of(int material) const { return buckets.first_in(material) * capacity; }

  __device__ void put(int bucket, int position, Key key) const {
    if (position < capacity) keys[bucket * capacity + position] = key;
  }

  __device__ void append(Key key) const {
    const int bucket = key.bucket(buckets);
    put(bucket, atomicAdd(&arrivals(bucket), 1), key);
  }
};

/// What the kernels of a batch leave for each other and for the host.
struct BatchResult {
  unsigned long long score;
  int lookups[material_count];
  bool overflowed;  ///< some bucket was too small, and the whole batch is void
};

}  // namespace lookup
