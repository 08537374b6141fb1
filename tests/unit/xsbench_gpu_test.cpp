#include "miniapps/common/errors.hpp"
#include "miniapps/xsbench/cuda/tuned.hpp"
#include "miniapps/xsbench/cuda/upload.hpp"
#include "tests/unit/xsbench_variants.hpp"

namespace xsbench {
namespace {

using miniapp::cuda::DeviceArray;

class XsbenchCuda : public testing::Test {
 protected:
  void SetUp() override {
    try {
      device = miniapp::find_gpu({});
    } catch (const miniapp::MissingResource& lack) {
      const char* required = std::getenv("SONDE_REQUIRE_GPU");
      ASSERT_STRNE(required, "1") << lack.what();
      GTEST_SKIP() << lack.what();
    }
  }

  [[nodiscard]] VariantChecks cuda() const { return {make_cuda_backend, device}; }

  miniapp::Device device;
};

TEST_F(XsbenchCuda, PlainVariants) { cuda().plain_variants(); }
TEST_F(XsbenchCuda, History) { cuda().history(); }
TEST_F(XsbenchCuda, Tuned) { cuda().tuned(); }
TEST_F(XsbenchCuda, OffsetsPast32Bits) { cuda().offsets_past_32_bits(); }

TEST_F(XsbenchCuda, ABatchWithABucketFullIsRedone) {
  const Problem problem{Mode::event, small_nuclides, 100, 1'500'000};
  const Method method{Grid::hash, 200, tuned_variant, problem.lookups};
  const Dataset host = make_dataset(problem, method);
  const DataArrays<DeviceArray> data = upload(host);
  CudaTuned overfull(method, data.view(), 3 * CudaTuned::usual_bucket_size);
  EXPECT_EQ(overfull.run({0, problem.lookups}, {}),
            reference_answer(problem, host.view(), {0, problem.lookups}, 0).score);
}

}  // namespace
}  // namespace xsbench
