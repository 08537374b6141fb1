#include "miniapps/xsbench/openmp/tuned.hpp"

#include <algorithm>
#include <numeric>
#include <sonde/sonde.hpp>

#include "miniapps/xsbench/openmp/counting_sort.hpp"
#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {
namespace {

constexpr int mean_bucket_size = 16384;

/// A thousand buckets fill at once: too many streams for the hardware to foresee.
constexpr int prefetch_distance = 8;

/// One thread's means to sort a bucket, whose energies are spread evenly: a counting sort with two
/// bins for each energy leaves an insertion sort almost nothing to do.
class BucketSorter {
 public:
  /// The result is followed by sweep_padding copies of its last energy.
  std::span<const double> sort(std::span<const double> energies, const Buckets& buckets,
                               int bucket) {
    const Buckets::Ruler ruler = buckets.ruler(bucket, 2 * static_cast<int>(energies.size()));
    bins_.resize(energies.size());
    starts_.assign(ruler.bins, 0);
    for (std::size_t i = 0; i < energies.size(); ++i) bins_[i] = ruler.bin(energies[i]);
    for (const int bin : bins_) ++starts_[bin];
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);

    storage_.resize(1 + energies.size() + sweep_padding);
    storage_[0] = -1;  // stops the insertions
    double* sorted = &storage_[1];
    for (std::size_t i = 0; i < energies.size(); ++i) sorted[starts_[bins_[i]]++] = energies[i];
    for (double* next = sorted + 1; next < sorted + energies.size(); ++next) {
      // The first step is taken without a branch, since it cannot be predicted; few need a second.
      const double energy = std::min(next[0], next[-1]);
      next[0] = std::max(next[0], next[-1]);
      double* hole = next - 1;
      for (; hole[-1] > energy; --hole) hole[0] = hole[-1];
      *hole = energy;
    }
    std::fill_n(sorted + energies.size(), sweep_padding, sorted[energies.size() - 1]);
    return {sorted, energies.size()};
  }

 private:
  std::vector<int> bins_;
  std::vector<std::uint32_t> starts_;
  std::vector<double> storage_;
};

}  // namespace

OpenmpTuned::OpenmpTuned(const Method& method, const DataView& data)
    : data_(data), sweep_(choose_sweep(method.simd)), energies_(method.batch + prefetch_distance) {
#pragma omp parallel for
  for (std::size_t i = 0; i < energies_.size(); ++i) energies_[i] = 0;  // takes the pages
}

std::uint64_t OpenmpTuned::run(Batch batch, const Probe& probe) {
  const Buckets buckets(batch.size, mean_bucket_size);

  SONDE_BEGIN("sampling_kernel");
  // Drawing the samples twice is cheaper than storing them in between.
  const auto for_each = [&](Batch part, auto use) {
    Random random = event_stream(batch.first + part.first);
    for (std::uint64_t i = 0; i < part.size; ++i) use(draw_sample(random));
  };
  const std::vector<std::uint64_t> starts = counting_sort(
      batch.size, buckets.count(), for_each, [&](Sample sample) { return buckets.of(sample); },
      [&](Sample sample, std::uint64_t at) {
        energies_[at] = sample.energy;
        __builtin_prefetch(&energies_[at] + prefetch_distance, 1);
      });
  SONDE_END("sampling_kernel");

  std::vector<std::uint64_t> scores(buckets.count());
#pragma omp parallel
  {
    BucketSorter sorter;
#pragma omp for schedule(dynamic)
    for (int bucket = 0; bucket < buckets.count(); ++bucket) {
      const auto energies =
          energies_.span().subspan(starts[bucket], starts[bucket + 1] - starts[bucket]);
      if (energies.empty()) continue;
      SONDE_BEGIN("sort");
      const std::span<const double> sorted = sorter.sort(energies, buckets, bucket);
      SONDE_END("sort");
      SONDE_SCOPE("lookup_kernel");
      scores[bucket] = sweep_.run(data_, buckets.material_of(bucket), sorted, probe);
    }
  }
  SONDE_SCOPE("verification");
  return std::reduce(scores.begin(), scores.end());
}

}  // namespace xsbench
