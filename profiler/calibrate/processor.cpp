#include <unistd.h>

#include <barrier>
#include <chrono>
#include <memory>
#include <thread>

#include "calibrate/devices.hpp"
#include "support/free_memory.hpp"
#include "support/machine.hpp"

namespace sonde::calibrate {
namespace {

#if defined(__aarch64__)
constexpr int chains = 24;  ///< Neoverse V2 has four pipelines of four cycles, and 32 registers
#else
constexpr int chains = 12;  ///< enough to fill two pipelines, and few enough for 16 registers
#endif
constexpr int rounds = 4'000'000;

std::atomic<double> sink;  ///< all threads add to it, so that the compiler keeps their work
const volatile double unknown_factor = 0.5;

/// Returns the operations done.
template <class Real, int bytes>
[[gnu::always_inline]] inline double multiply_and_add() {
  using Vector [[gnu::vector_size(bytes)]] = Real;
  const Vector factor = Vector{} + static_cast<Real>(unknown_factor);
  Vector sums[chains];  // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute
  for (int chain = 0; chain < chains; ++chain) sums[chain] = factor + static_cast<Real>(chain);
  for (int round = 0; round < rounds; ++round) {
#if defined(__aarch64__)
    // NEON's multiply-add overwrites its addend, so any addend but the sum would need a copy.
    const Vector tiny = factor * static_cast<Real>(0x1p-60);
#pragma GCC unroll 24
    for (Vector& sum : sums) sum += sum * tiny;
#else
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
#endif
  }
  for (int chain = 1; chain < chains; ++chain) sums[0] += sums[chain];
  for (std::size_t lane = 0; lane < bytes / sizeof(Real); ++lane) sink += sums[0][lane];
  return 2.0 * chains * rounds * bytes / sizeof(Real);
}

#if defined(__x86_64__)
template <class Real>
[[gnu::target("avx512f")]] double with_avx512() {
  return multiply_and_add<Real, 64>();
}
template <class Real>
[[gnu::target("avx2,fma")]] double with_avx2() {
  return multiply_and_add<Real, 32>();
}
#endif

// The loader chooses among the clones before ThreadSanitizer has started, and would crash.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_SIMD [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define FOR_EACH_SIMD
#endif

template <class Real>
double compute() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) return with_avx512<Real>();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return with_avx2<Real>();
#endif
  return multiply_and_add<Real, 16>();
}

// Each returns the bytes moved. Which is fastest depends on the processor. Both write where they
// have read, so that no line is fetched only to be overwritten.

FOR_EACH_SIMD double update(double* data, std::size_t count) {
  const std::size_t half = count / 2;
  for (std::size_t at = 0; at < half; ++at) data[at] += data[half + at];
  return 24.0 * static_cast<double>(half);
}

FOR_EACH_SIMD double scale(double* data, std::size_t count) {
  const std::size_t half = count / 2;
  for (std::size_t at = 0; at < half; ++at) {
    data[at] = -data[at];
    data[half + at] = -data[half + at];
  }
  return 32.0 * static_cast<double>(half);
}

/// Well past the caches, and well within the memory that is free.
std::size_t array_bytes() {
  const auto free = static_cast<std::size_t>(::sysconf(_SC_AVPHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  const auto cache = static_cast<std::size_t>(std::max(::sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
  return std::clamp(8 * cache, std::size_t{1} << 29U,
                    std::max(std::min(free / 4, std::size_t{1} << 31U), std::size_t{1} << 29U));
}

model::Roof measure(int threads) {
  using Clock = std::chrono::steady_clock;
  const std::size_t count = array_bytes() / sizeof(double) / threads;
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): each thread must be the first to touch its part
  const auto data = std::make_unique_for_overwrite<double[]>(count * threads);
  model::Roof roof{.threads = static_cast<double>(threads)};  // only thread 0 writes it
  std::barrier together(threads);
  const auto work = [&](int thread) {
    double* const own = &data[thread * count];
    std::fill_n(own, count, 1.0);
    const auto attempt = [&](double& best, const auto& step) {
      together.arrive_and_wait();
      const auto start = Clock::now();
      together.arrive_and_wait();  // so that no thread is under way before the clock is read
      const double amount = step();
      together.arrive_and_wait();
      const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
      if (thread == 0) best = std::max(best, threads * amount / elapsed.count());
    };
    for (int tries = 0; tries < 5; ++tries) {
      attempt(roof.memory, [&] { return update(own, count); });
      attempt(roof.memory, [&] { return scale(own, count); });
      attempt(roof.fp32, compute<float>);
      attempt(roof.fp64, compute<double>);
    }
  };
  std::vector<std::thread> team;
  for (int thread = 1; thread < threads; ++thread) team.emplace_back(work, thread);
  work(0);
  for (std::thread& one : team) one.join();
  return roof;
}

}  // namespace

model::Ceilings measure_processor(int most_threads) {
  const std::uint64_t needed = array_bytes() + array_bytes() / 4;
  if (std::min(support::memory_left_on_node(), support::memory_left_under_limits()) < needed)
    throw std::runtime_error("measuring the processor needs " + std::to_string(needed / 1'000'000) +
                             " MB of free memory");
  model::Ceilings ceilings{support::processor_name(), {}};
  for (int threads = 1; threads < most_threads; threads *= 2)
    ceilings.roofs.push_back(measure(threads));
  ceilings.roofs.push_back(measure(most_threads));
  return ceilings;
}

}  // namespace sonde::calibrate
