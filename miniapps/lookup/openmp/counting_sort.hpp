// A parallel counting sort of samples into buckets.
#pragma once

#include <omp.h>

#include <utility>
#include <vector>

#include "miniapps/lookup/sampling.hpp"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

/// Goes through `size` samples twice, to count and to place them, and returns where each bucket
/// starts, and after those the end. `for_each(part, use)` calls `use(sample)` for the positions in
/// `part`; `place(sample, position)` stores one.
template <class ForEach, class BucketOf, class Place>
std::vector<std::uint64_t> counting_sort(std::uint64_t size, int buckets, ForEach for_each,
                                         BucketOf bucket_of, Place place) {
  const int pieces = omp_get_max_threads();
  std::vector<std::vector<std::uint32_t>> cursors(pieces);
#pragma omp parallel for schedule(static, 1)
  for (int piece = 0; piece < pieces; ++piece) {
    cursors[piece].resize(buckets);
    std::uint32_t* counts = cursors[piece].data();
    for_each(piece_of(size, piece, pieces), [&](Sample sample) { ++counts[bucket_of(sample)]; });
  }
  std::vector<std::uint64_t> starts(buckets + 1, size);
  std::uint32_t position = 0;
  for (int bucket = 0; bucket < buckets; ++bucket) {
    starts[bucket] = position;
    for (auto& cursor : cursors) position += std::exchange(cursor[bucket], position);
  }
#pragma omp parallel for schedule(static, 1)
  for (int piece = 0; piece < pieces; ++piece) {
    std::uint32_t* next = cursors[piece].data();
    for_each(piece_of(size, piece, pieces),
             [&](Sample sample) { place(sample, next[bucket_of(sample)]++); });
  }
  return starts;
}

}  // namespace lookup
