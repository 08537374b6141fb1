// How a miniapp's kernel of variant 7 gets its lookups, and hands in their results.
#pragma once

#include "miniapps/lookup/cuda/bucket_store.cuh"
#include "miniapps/lookup/cuda/warp.cuh"
#include "miniapps/lookup/scoring.hpp"

namespace lookup {

/// A batch, by material and then by energy.
struct SortedLookups {
  BucketStore store;  ///< empty
  const Key* keys;
  BatchResult* result;
  Probe probe;
  bool goes_on;  ///< the lookups are of particles, whose next samples go into the store
};

/// Divides a batch among the blocks of a kernel, which are of one warp each.
struct Tiling {
  Tiling(const SortedLookups& sorted, int per_lane) : lookups(sorted) {
    const int size = warp_size * per_lane;
    for (int material = 0; material < material_count; ++material) {
      const int room = sorted.store.buckets.count_in(material) * sorted.store.capacity;
      first_tile[material + 1] = first_tile[material] + (room + size - 1) / size;
    }
  }

  [[nodiscard]] unsigned blocks() const { return first_tile.back(); }

  SortedLookups lookups;
  std::array<int, material_count + 1> first_tile{};
};

/// A kernel that takes tiles, and the lookups that each of its lanes does.
template <class View>
struct TileKernel {
  void (*function)(Tiling, View);
  int per_lane;

  void launch(const SortedLookups& lookups, const View& data) const {
    const Tiling tiling(lookups, per_lane);
    function<<<tiling.blocks(), warp_size>>>(tiling, data);
  }
};

/// The neighbours in energy that a block takes, all of one material. They rise within a lane, and
/// from lane to lane.
template <int PerLane>
class Tile {
 public:
  static constexpr int size = warp_size * PerLane;

  __device__ explicit Tile(const Tiling& tiling) : lookups_(tiling.lookups) {
    const int tile = blockIdx.x;
#pragma unroll
    for (int next = 1; next < material_count; ++next) material_ += tile >= tiling.first_tile[next];
    const int start = lookups_.store.start_of(material_);
    start_ = start + (tile - tiling.first_tile[material_]) * size;
    end_ = start + lookups_.result->lookups[material_];
  }

  __device__ bool is_empty() const { return start_ >= end_; }
  __device__ int material() const { return material_; }

  /// Past the end of the material a lane repeats the last lookup, which is not scored.
  __device__ std::array<double, PerLane> energies() const {
    std::array<double, PerLane> own;
#pragma unroll
    for (int i = 0; i < PerLane; ++i) own[i] = lookups_.keys[min(place(i), end_ - 1)].energy();
    return own;
  }

  /// `xs_of(i)` gives the cross sections of this lane's lookup i.
  template <class XsOf>
  __device__ __forceinline__ void finish(Rules rules, XsOf xs_of) const {
    int score = 0;
#pragma unroll
    for (int i = 0; i < PerLane; ++i) score += place(i) < end_ ? score_of(xs_of(i), rules) : 0;
    score = running_sum(score);
    if (lane() == warp_size - 1) atomicAdd(&lookups_.result->score, score);

    if (!lookups_.goes_on && !lookups_.probe.is_on()) return;
#pragma unroll
    for (int i = 0; i < PerLane; ++i) {
      if (place(i) >= end_) break;
      const Key key = lookups_.keys[place(i)];
      lookups_.probe.observe({key.energy(), material_}, xs_of(i));
      Random stream = key.rest();
      react(xs_of(i), stream);
      if (lookups_.goes_on) lookups_.store.append(Key::next_in(stream));
    }
  }

 private:
  __device__ int place(int i) const { return start_ + lane() * PerLane + i; }

  const SortedLookups& lookups_;
  int material_ = 0;
  int start_;  ///< in the keys
  int end_;    ///< of the material's keys
};

}  // namespace lookup
