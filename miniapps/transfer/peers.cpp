#include "miniapps/transfer/peers.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

namespace transfer {
namespace {

/// Each GPU has a source and a destination.
class Matrix {
 public:
  Matrix(const Options& options, std::span<const std::unique_ptr<Backend>> gpus)
      : options_(options), gpus_(gpus) {
    SONDE_SCOPE("allocate");
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
      sources_.push_back(on(gpu).allocate(Memory::device, options.floats));
      destinations_.push_back(on(gpu).allocate(Memory::device, options.floats));
      on(gpu).fill_with_bits(sources_.back(), {gpu, 0});
    }
  }

  Backend& on(std::size_t gpu) {
    gpus_[gpu]->make_current();
    return *gpus_[gpu];
  }

  miniapp::Timing time_copies(std::size_t from, std::size_t to) {
    const auto run = [&](miniapp::Turn turn) {
      on(to).fill_with_bits(destinations_[to], {from, ~0U});
      const double seconds = copy(from, to, turn == miniapp::Turn::warm_up ? "warm_up" : "peers");
      SONDE_SCOPE("verification");
      checked += options_.floats;
      wrong += on(to).count_wrong_bits(destinations_[to], {from, 0});
      return seconds;
    };
    return miniapp::summarise(miniapp::repeat_runs(options_.common.repeat.value_or(1), run));
  }

  std::uint64_t checked = 0;
  std::uint64_t wrong = 0;

 private:
  double copy(std::size_t from, std::size_t to, const char* region) {
    Backend& sender = on(from);
    SONDE_SCOPE(region);
    const Clock::time_point start = Clock::now();
    for (std::uint64_t n = 0; n < options_.copies; ++n)
      sender.copy(destinations_[to], sources_[from], Call::asynchronous, 0);
    sender.wait();
    return seconds_since(start);
  }

  const Options& options_;
  std::span<const std::unique_ptr<Backend>> gpus_;
  std::vector<Array> sources_;
  std::vector<Array> destinations_;
};

}  // namespace

void measure_peers(const Options& options, std::span<const std::unique_ptr<Backend>> gpus,
                   miniapp::Result& result) {
  Matrix matrix(options, gpus);
  const auto bytes = static_cast<double>(options.copies * options.floats * sizeof(float));
  fmt::print("\n{:<10}", "GB/s");
  for (std::size_t to = 0; to < gpus.size(); ++to) fmt::print("{:>9} ", fmt::format("to {}", to));
  std::string slowest;
  for (std::size_t from = 0; from < gpus.size(); ++from) {
    if (options.common.device.value_or(from) != from) continue;
    fmt::print("\n{:<10}", fmt::format("from {}", from));
    for (std::size_t to = 0; to < gpus.size(); ++to) {
      if (to == from) {
        fmt::print("{:10}", "");
        continue;
      }
      const bool is_direct = matrix.on(from).reach(static_cast<int>(to));
      const miniapp::Timing timing = matrix.time_copies(from, to);
      const std::string key = fmt::format("peers.{}.{}.", from, to);
      result.figures[key + "rate"] = bytes / timing.median;
      result.figures[key + "is_direct"] = is_direct ? 1 : 0;
      fmt::print("{:>9.1f}{}", bytes / timing.median / 1e9, is_direct ? ' ' : '*');
      if (!slowest.empty() && timing.median <= result.timing.median) continue;
      result.timing = timing;
      result.rate = bytes / timing.median;
      slowest = fmt::format("from GPU {} to GPU {}", from, to);
    }
    std::fflush(stdout);
  }
  fmt::print("\n\nThe slowest is {}. A * marks copies that pass through the host's memory.\n",
             slowest);
  settle_verdict(matrix.checked, matrix.wrong, result);
}

}  // namespace transfer
