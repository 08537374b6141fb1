// What transfer concludes from its timings.
#include <gmock/gmock.h>

#include <cmath>

#include "miniapps/transfer/peers.hpp"
#include "miniapps/transfer/pipeline.hpp"
#include "miniapps/transfer/sweep.hpp"

namespace transfer {
namespace {

TEST(Transfer, HalfTheBandwidthIsAtLatencyTimesBandwidth) {
  std::vector<Sample> samples;
  for (int power = 2; power < 38; ++power) {
    const double bytes = std::ldexp(1, power);
    samples.push_back({bytes, 7e-6 + bytes / 50e9});
  }
  const Curve curve = read_curve(samples);
  EXPECT_NEAR(curve.latency, 7e-6, 1e-9);
  EXPECT_NEAR(curve.peak, 50e9, 1e6);
  EXPECT_NEAR(curve.half_bandwidth_bytes, 350'000, 10);
  EXPECT_EQ(read_curve(std::span(samples).first(1)).half_bandwidth_bytes, 4);
}

TEST(Transfer, TheIdealPipeline) {
  const Stages stages{2, 3, 2};
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 8, 4, 2), 3.5);
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 8, 4, 1), 4);  // one engine does both directions
  EXPECT_DOUBLE_EQ(ideal_seconds({1, 1, 1}, 100, 2, 2), 1.5);
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 8, 1, 2), 7);
  EXPECT_DOUBLE_EQ(ideal_seconds(stages, 1, 4, 2), 7);
}

/// A GPU in the host's memory. It reaches the next one directly, and GPU 2 sends one word wrong.
class MadeGpu final : public Backend {
 public:
  MadeGpu(int number, int& current) : number_(number), current_(current) {}

  void make_current() override { current_ = number_; }
  bool reach(int gpu) override { return gpu == number_ + 1; }

  Array allocate(Memory memory, std::size_t size) override {
    EXPECT_EQ(current_, number_);
    return {memory, {static_cast<float*>(std::calloc(size, sizeof(float))), std::free}, size};
  }

  void copy(const Array& to, const Array& from, Call /*call*/, int /*stream*/) override {
    EXPECT_EQ(current_, number_);
    std::copy_n(from.words(), from.size - (number_ == 2 ? 1 : 0), to.words());
  }

  void fill_with_bits(const Array& array, Bits bits) override {
    EXPECT_EQ(current_, number_);
    for (std::size_t n = 0; n < array.size; ++n) array.words()[n] = bits.at(n);
  }

  std::uint64_t count_wrong_bits(const Array& array, Bits bits) override {
    EXPECT_EQ(current_, number_);
    std::uint64_t wrong = 0;
    for (std::size_t n = 0; n < array.size; ++n) wrong += array.words()[n] == bits.at(n) ? 0 : 1;
    return wrong;
  }

  [[nodiscard]] std::string name_of(Call /*call*/) const override { return ""; }
  void wait() override {}
  void fill_with_pattern(const Array& /*array*/) override {}
  void fill_with_poison(const Array& /*array*/) override {}
  std::uint64_t count_wrong(const Array& /*array*/) override { return 0; }
  std::uint64_t free_bytes() override { return 0; }

 private:
  int number_;
  int& current_;
};

miniapp::Result matrix_of_three(std::optional<std::uint64_t> source) {
  int current = -1;
  std::vector<std::unique_ptr<Backend>> gpus(3);
  for (int number = 0; number < 3; ++number)
    gpus[number] = std::make_unique<MadeGpu>(number, current);
  Options options;
  options.floats = 1000;
  options.common.device = source;
  miniapp::Result result;
  measure_peers(options, gpus, result);
  return result;
}

TEST(Transfer, TheMatrixChecksEachPairOfGpusAndGivesTheSlowest) {
  const miniapp::Result all = matrix_of_three(std::nullopt);
  std::vector<double> rates;
  std::vector<std::string> direct;
  for (const auto& [key, value] : all.figures) {
    if (key.ends_with(".rate")) rates.push_back(value);
    if (key.ends_with(".is_direct") && value == 1) direct.push_back(key);
  }
  ASSERT_EQ(rates.size(), 6);
  EXPECT_EQ(all.rate, std::ranges::min(rates));
  EXPECT_THAT(direct, testing::ElementsAre("peers.0.1.is_direct", "peers.1.2.is_direct"));
  EXPECT_EQ(all.verdict, miniapp::Verdict::failed);

  const miniapp::Result row = matrix_of_three(1);
  EXPECT_EQ(row.verdict, miniapp::Verdict::passed);
  EXPECT_EQ(row.figures.at("floats_checked"), 2 * 2 * 1000);
}

}  // namespace
}  // namespace transfer
