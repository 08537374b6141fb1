#include "miniapps/common/cuda/runtime.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/lookup/cuda/sorted.hpp"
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
TEST_F(LookupCuda, RsbenchPlain) { VariantChecks(device).rsbench_plain(); }
TEST_F(LookupCuda, RsbenchTuned) { VariantChecks(device).rsbench_tuned(); }
TEST_F(LookupCuda, OffsetsPast32Bits) { VariantChecks(device).offsets_past_32_bits(); }

TEST_F(LookupCuda, ABatchWithABucketFullIsRedone) {
  const Workload work{Mode::event, 1'500'000};
  const auto data = xsbench::make_dataset({small_nuclides, 100, xsbench::Grid::hash, 200});
  const auto overfull = make_cuda_tuned({work, tuned_variant, work.lookups, device}, data,
                                        3 * CudaSorted::usual_bucket_size);
  EXPECT_EQ(overfull->run({0, work.lookups}),
            reference_answer(reference_for(data), work, {0, work.lookups}, 0).score);
}

}  // namespace
}  // namespace lookup
