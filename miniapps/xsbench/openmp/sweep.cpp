#include "miniapps/xsbench/openmp/sweep.hpp"

#include "miniapps/xsbench/tuned.hpp"

namespace xsbench {
namespace {

constexpr int max_list = longest_list(large_nuclides);
constexpr Segment blank{};

/// Takes lookups in groups of `vectors` vectors, whose sums stay in registers while the nuclides go
/// by, and keeps each nuclide's current segment. A nuclide whose segment ends inside the group is
/// evaluated apart, under masks, so the loop over all the others has no branch.
template <class Vector, int vectors>
class Sweeper {
 public:
  Sweeper(const DataView& data, int material, double first_energy)
      : data_(data),
        material_(material),
        size_(data.list_sizes[material]),
        nuclides_(data.list_nuclides + std::ptrdiff_t{material} * data.max_list),
        concentrations_(data.concentrations + std::ptrdiff_t{material} * data.max_list) {
    const IntervalFinder<Grid::hash> interval_of(data, first_energy);
    limits_.fill(2);
    for (int entry = 0; entry < size_; ++entry) {
      intervals_[entry] = interval_of(nuclides_[entry]) - 1;
      advance(entry);
      in_use_[entry] = &segments_[entry];
    }
  }

  std::uint64_t run(std::span<const double> energies, const Probe& probe) {
    Vector scores{};
    for (std::size_t first = 0; first < energies.size(); first += group) {
      const double* energy = energies.data() + first;
      const int crossing = find_crossings(energy[group - 1]);
      Sums sums = add_all(energy);
      for (int i = 0; i < crossing; ++i) cross(crossings_[i], energy, sums);

      const std::size_t real = std::min<std::size_t>(group, energies.size() - first);
      add_scores(sums, static_cast<double>(real), scores);
      if (probe.is_on()) observe(energy, sums, real, probe);
    }
    double total = 0;
    for (int lane = 0; lane < lanes; ++lane) total += scores[lane];
    return static_cast<std::uint64_t>(total);
  }

 private:
  static constexpr int lanes = sizeof(Vector) / sizeof(double);
  static constexpr int group = lanes * vectors;
  static_assert(group <= sweep_padding);

  struct Sums {
    Vector at[vectors][channel_count];  // NOLINT(modernize-avoid-c-arrays): keeps the attributes
  };

  static void load(const double* from, int index, Vector& to) {
    std::memcpy(&to, from + std::ptrdiff_t{index} * lanes, sizeof to);
  }

  void advance(int entry) {
    const int interval = ++intervals_[entry];
    // Hundreds of nuclides advance at once: too many streams for the hardware to foresee.
    __builtin_prefetch(data_.points_of(nuclides_[entry]) +
                       std::min(interval + 3, data_.points_per_nuclide));
    segments_[entry].set(data_, nuclides_[entry], interval, concentrations_[entry]);
    limits_[entry] = segments_[entry].limit;
  }

  /// Lists the nuclides whose segments end at or below `energy`, and blanks them for add_all().
  int find_crossings(double energy) {
    int found = 0;
    for (int first = 0; first < size_; first += 64) {
      std::uint64_t ends = 0;
      const int count = std::min(64, size_ - first);
      decltype(Vector{} < Vector{}) bits{};
      decltype(bits) weights{};
      for (int lane = 0; lane < lanes; ++lane) weights[lane] = std::int64_t{1} << lane;
      for (int v = 0; v * lanes < count; ++v, weights <<= lanes) {
        Vector limit;
        load(&limits_[first], v, limit);
        bits |= limit <= energy ? weights : decltype(bits){};
      }
      for (int lane = 0; lane < lanes; ++lane) ends |= bits[lane];
      for (; ends != 0; ends &= ends - 1) {
        const int entry = first + __builtin_ctzll(ends);
        crossings_[found++] = entry;
        in_use_[entry] = &blank;
      }
    }
    return found;
  }

  /// Adds one nuclide segment by segment, each for the lookups at or above its start.
  void cross(int entry, const double* energy, Sums& sums) {
    const Segment& segment = segments_[entry];
    Sums own;
    evaluate(segment, energy,
             [&](int v, int c, const Vector&, const Vector& xs) { own.at[v][c] = xs; });
    do {
      const double start = segment.limit;
      advance(entry);
      evaluate(segment, energy, [&](int v, int c, const Vector& e, const Vector& xs) {
        own.at[v][c] = e >= start ? xs : own.at[v][c];
      });
    } while (segment.limit <= energy[group - 1]);
    for (int v = 0; v < vectors; ++v) {
      for (int c = 0; c < channel_count; ++c) sums.at[v][c] += own.at[v][c];
    }
    in_use_[entry] = &segment;
  }

  /// Calls `use(vector, channel, energies, cross sections)` for the whole group.
  template <class Use>
  static void evaluate(const Segment& segment, const double* energy, Use use) {
#pragma GCC unroll 8
    for (int c = 0; c < channel_count; ++c) {
#pragma GCC unroll 8
      for (int v = 0; v < vectors; ++v) {
        Vector e;
        load(energy, v, e);
        use(v, c, e, segment.value[c] + segment.slope[c] * (e - segment.limit));
      }
    }
  }

  /// The hot loop.
  Sums add_all(const double* energy) const {
    Sums own;
    for (int v = 0; v < vectors; ++v) {
      for (int c = 0; c < channel_count; ++c) own.at[v][c] = Vector{};
    }
    for (int entry = 0; entry < size_; ++entry) {
#if defined(__aarch64__)
      // NEON's multiply-add overwrites its addend. With the sum as the addend, nothing is copied.
      const Segment& segment = *in_use_[entry];
      evaluate(segment, energy, [&](int v, int c, const Vector& e, const Vector&) {
        own.at[v][c] = (own.at[v][c] + segment.value[c]) + segment.slope[c] * (e - segment.limit);
      });
#else
      evaluate(*in_use_[entry], energy,
               [&](int v, int c, const Vector&, const Vector& xs) { own.at[v][c] += xs; });
#endif
    }
    return own;
  }

  /// score_of() on vectors, for the first `real` lookups of the group.
  static void add_scores(const Sums& sums, double real, Vector& scores) {
    for (int v = 0; v < vectors; ++v) {
      Vector largest = Vector{} - 1;
      Vector score = Vector{} + 1;
      for (int c = 0; c < channel_count; ++c) {
        score = sums.at[v][c] > largest ? Vector{} + (c + 1.0) : score;
        largest = sums.at[v][c] > largest ? sums.at[v][c] : largest;
      }
      Vector position{};
      for (int lane = 0; lane < lanes; ++lane) position[lane] = v * lanes + lane;
      scores += position < real ? score : Vector{};
    }
  }

  void observe(const double* energy, const Sums& sums, std::size_t real, const Probe& probe) const {
    for (std::size_t i = 0; i < real; ++i) {
      Channels xs{};
      for (int c = 0; c < channel_count; ++c) xs[c] = sums.at[i / lanes][c][i % lanes];
      probe.observe({energy[i], material_}, xs);
    }
  }

  const DataView& data_;
  int material_;
  int size_;
  const int* nuclides_;
  const double* concentrations_;
  std::array<Segment, max_list> segments_;
  std::array<const Segment*, max_list> in_use_;
  std::array<double, max_list + lanes> limits_;  ///< of the segments, side by side
  std::array<int, max_list> intervals_;
  std::array<int, max_list> crossings_;
};

using Vector2 = double __attribute__((vector_size(16)));
#if defined(__aarch64__)
constexpr int baseline_vectors = 3;  // the most whose sums and operands fit NEON's 32 registers
#else
constexpr int baseline_vectors = 2;
#endif

SIMD_BASELINE std::uint64_t sweep_baseline(const DataView& data, int material,
                                           std::span<const double> energies, const Probe& probe) {
  return Sweeper<Vector2, baseline_vectors>(data, material, energies[0]).run(energies, probe);
}

using Vector4 = double __attribute__((vector_size(32)));
using Vector8 = double __attribute__((vector_size(64)));

SIMD_AVX2 std::uint64_t sweep_avx2(const DataView& data, int material,
                                   std::span<const double> energies, const Probe& probe) {
  return Sweeper<Vector4, 2>(data, material, energies[0]).run(energies, probe);
}

SIMD_AVX512 std::uint64_t sweep_avx512(const DataView& data, int material,
                                       std::span<const double> energies, const Probe& probe) {
  return Sweeper<Vector8, 2>(data, material, energies[0]).run(energies, probe);
}

}  // namespace

Sweep choose_sweep(miniapp::Simd simd) {
  return miniapp::for_simd(simd, sweep_avx512, sweep_avx2, sweep_baseline);
}

}  // namespace xsbench
