#include "miniapps/lookup/openmp/sorted.hpp"

#include <omp.h>

#include <algorithm>
#include <memory_resource>
#include <numeric>
#include <sonde/sonde.hpp>

#include "miniapps/common/host_array.hpp"
#include "miniapps/lookup/buckets.hpp"

namespace lookup {
namespace {

constexpr int mean_bucket_size = 16384;

/// One thread's means to sort a bucket, whose energies are spread evenly: a counting sort with two
/// bins for each energy leaves an insertion sort almost nothing to do.
class BucketSorter {
 public:
  /// The result is followed by sweep_padding copies of its last energy.
  std::span<const double> sort(std::span<const double> energies, const Buckets& buckets,
                               int bucket) {
    if (energies.empty()) return {};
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

/// One thread's part of every bucket. Energies are uniform, so the room that a part needs is known
/// without counting; the rare one that outgrows it moves to the heap.
class OpenmpSorted::Store {
 public:
  Store(int buckets, double mean_size)
      : room_(static_cast<std::size_t>(mean_size + 4 * std::sqrt(mean_size)) + 1),
        memory_(buckets * room_),
        arena_(memory_.data(), memory_.span().size_bytes()) {
    std::ranges::fill(memory_.span(), 0);  // takes the pages
    parts_.reserve(buckets);
    for (int bucket = 0; bucket < buckets; ++bucket) parts_.emplace_back(&arena_).reserve(room_);
  }

  void fill(Batch lookups, const Buckets& buckets) {
    for (auto& part : parts_) part.clear();
    Random random = event_stream(lookups.first);
    for (std::uint64_t i = 0; i < lookups.size; ++i) {
      const Sample sample = draw_sample(random);
      const double& stored = parts_[buckets.of(sample)].emplace_back(sample.energy);
      // A thousand buckets fill at once: too many streams for the hardware to foresee.
      __builtin_prefetch(&stored + 8, 1);
    }
  }

  void append_to(std::vector<double>& energies, int bucket) const {
    energies.insert(energies.end(), parts_[bucket].begin(), parts_[bucket].end());
  }

 private:
  std::size_t room_;
  miniapp::HostArray<double> memory_;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<std::pmr::vector<double>> parts_;
};

OpenmpSorted::OpenmpSorted(const Plan& plan, Sweep sweep)
    : sweep_(std::move(sweep)), stores_(omp_get_max_threads()) {
  const int buckets = Buckets(plan.batch, mean_bucket_size).count();
  const double mean_size =
      static_cast<double>(mean_bucket_size) / static_cast<double>(stores_.size());
#pragma omp parallel for schedule(static, 1)
  for (auto& store : stores_) store = std::make_unique<Store>(buckets, mean_size);
}

OpenmpSorted::~OpenmpSorted() = default;

std::uint64_t OpenmpSorted::run(Batch batch) {
  const Buckets buckets(batch.size, mean_bucket_size);

  SONDE_BEGIN("sampling_kernel");
#pragma omp parallel for schedule(static, 1)
  for (std::size_t piece = 0; piece < stores_.size(); ++piece) {
    const Batch own = piece_of(batch.size, piece, stores_.size());
    stores_[piece]->fill({batch.first + own.first, own.size}, buckets);
  }
  SONDE_END("sampling_kernel");

  std::vector<std::uint64_t> scores(buckets.count());
#pragma omp parallel
  {
    BucketSorter sorter;
    std::vector<double> energies;
#pragma omp for schedule(dynamic)
    for (int bucket = 0; bucket < buckets.count(); ++bucket) {
      SONDE_BEGIN("sort");
      energies.clear();
      for (const auto& store : stores_) store->append_to(energies, bucket);
      const std::span<const double> sorted = sorter.sort(energies, buckets, bucket);
      SONDE_END("sort");
      if (sorted.empty()) continue;
      SONDE_SCOPE("lookup_kernel");
      scores[bucket] = sweep_(buckets.material_of(bucket), sorted, probe_);
    }
  }
  SONDE_SCOPE("verification");
  return std::reduce(scores.begin(), scores.end());
}

}  // namespace lookup
