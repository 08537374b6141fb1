// What the modes share: memory, checked data, and the figures that they find.
#pragma once

#include <chrono>

#include "miniapps/common/result.hpp"
#include "miniapps/transfer/backend.hpp"
#include "miniapps/transfer/options.hpp"

namespace transfer {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

const char* name_of(Memory memory);

/// Such as "640 MB".
std::string in_units(double bytes);

/// Sums this rank's counts with the others', prints the line Checked, and completes the result.
void settle_verdict(std::uint64_t own_checked, std::uint64_t own_wrong, miniapp::Result& result);

class Experiment {
 public:
  Experiment(const Options& run_options, Backend& run_backend, miniapp::Result& run_result)
      : options(run_options), backend(run_backend), result(run_result) {}

  /// Holds poison, so that its pages are in place. The first of each kind has its time noted.
  Array allocate(Memory memory, std::size_t size);

  /// Holds the pattern.
  Array make_source(Memory memory, std::size_t size);

  void fill_with_poison(const Array& array);

  /// Counts the floats that are not the pattern plus `added`, which must be 0 on the device.
  void check(const Array& array, float added = 0);

  /// The figure that stands for the run in --json.
  void set_headline(const miniapp::Timing& timing, double bytes);

  /// Prints the allocation times and the verdict, and completes the result. Every rank calls this.
  void finish();

  const Options& options;
  Backend& backend;
  miniapp::Result& result;

 private:
  std::string allocations_;
  std::uint64_t checked_ = 0;
  std::uint64_t wrong_ = 0;
};

// The modes. Each prints its own table.
void measure_copies(Experiment& experiment, std::size_t slots);
void measure_sweep(Experiment& experiment);
void measure_pipeline(Experiment& experiment);
void check_memory(Experiment& experiment);

}  // namespace transfer
