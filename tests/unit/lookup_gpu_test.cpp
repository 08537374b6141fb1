#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/errors.hpp"
#include "tests/unit/lookup_variants.hpp"

namespace lookup {
namespace {

class LookupCuda : public testing::Test {
 protected:
  void SetUp() override {
    miniapp::CommonOptions options;
    const char* share = std::getenv("CTEST_RESOURCE_GROUP_0_GPUS");  // id:N,slots:M
    if (share != nullptr) options.device = std::atoi(share + 3);
    try {
      device = miniapp::find_gpu(options);
      miniapp::cuda::use(device);
    } catch (const miniapp::MissingResource& lack) {
      const char* required = std::getenv("SONDE_REQUIRE_GPU");
      ASSERT_STRNE(required, "1") << lack.what();
      GTEST_SKIP() << lack.what();
    }
  }

  miniapp::Device device;
};

TEST_F(LookupCuda, XsbenchPlain) { VariantChecks(device).xsbench_plain(); }
TEST_F(LookupCuda, XsbenchTuned) { VariantChecks(device).xsbench_tuned(); }
TEST_F(LookupCuda, XsbenchSteepSegments) { VariantChecks(device).xsbench_steep_segments(); }
TEST_F(LookupCuda, RsbenchPlain) { VariantChecks(device).rsbench_plain(); }
TEST_F(LookupCuda, RsbenchTuned) { VariantChecks(device).rsbench_tuned(); }
TEST_F(LookupCuda, OffsetsPast32Bits) { VariantChecks(device).offsets_past_32_bits(); }

TEST_F(LookupCuda, TunedHistory) { VariantChecks(device).tuned_history(); }

TEST_F(LookupCuda, ABatchWithABucketFullIsRedone) {
  const auto data = xsbench::make_dataset({small_nuclides, 100, xsbench::Grid::hash, 200});
  for (const Workload& work : {Workload{Mode::event, 30'000}, {Mode::history, 3, 6000}}) {
    const Batch all{0, work.items()};
    const auto overfull = make_cuda_tuned({work, tuned_variant, all.size, device}, data, 3);
    overfull->watch({0, work.total_lookups() + 1});
    const std::uint64_t score = overfull->run(all);
    EXPECT_EQ(difference({score, overfull->observations()},
                         reference_answer(reference_for(data), work, all, 0)),
              std::nullopt);
  }
}

}  // namespace
}  // namespace lookup
