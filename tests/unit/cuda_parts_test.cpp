// The parts of the CUDA source that read calls, widen their ids, and serve a second client.
#include <barrier>
#include <thread>

#include "sources/cuda/api_call.hpp"
#include "sources/cuda/correlation_ids.hpp"
#include "sources/cuda/relay.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::cuda;
using sonde::gpu::CorrelationId;
using testing::ElementsAre;

constexpr CorrelationId wrap = CorrelationId{1} << 32U;

TEST(ApiCall, HasThePlainName) {
  EXPECT_EQ(describe_call("cudaMalloc_v3020").name, "cudaMalloc");
  EXPECT_EQ(describe_call("cudaMemcpy_ptds_v7000").name, "cudaMemcpy");
  EXPECT_EQ(describe_call("__cudaLaunchKernel_ptsz_v13000").name, "cudaLaunchKernel");
  EXPECT_EQ(describe_call("cuMemcpyHtoD_v2").name, "cuMemcpyHtoD");
  EXPECT_EQ(describe_call("__cudaPushCallConfiguration_v13000").name, "");
  EXPECT_EQ(describe_call("cuCtxGetCurrent").name, "");
}

TEST(ApiCall, KnowsWhatPutsWorkOnTheGpu) {
  for (const char* name : {"cudaLaunchKernelExC_v11060", "cuLaunchKernel",
                           "cudaMemset2DAsync_v3020", "cuGraphLaunch"}) {
    EXPECT_TRUE(describe_call(name).launches_work) << name;
  }
  for (const char* name :
       {"cudaMalloc_v3020", "cudaLaunchHostFunc_v10000", "cudaGraphAddMemcpyNode_v10000"}) {
    EXPECT_FALSE(describe_call(name).launches_work) << name;
  }
  EXPECT_TRUE(describe_call("cudaGraphLaunch_v10000").has_many_records);
  EXPECT_TRUE(describe_call("cudaDeviceReset_v3020").destroys_context);
}

TEST(CorrelationIds, CountOnAcrossTheWrapInAnyOrder) {
  CorrelationIds ids;
  EXPECT_EQ(ids.advance_to(0xFFFF'FFF0), 0xFFFF'FFF0);  // the source began late
  EXPECT_EQ(ids.advance_to(2), wrap + 2);
  EXPECT_EQ(ids.advance_to(0xFFFF'FFFF), wrap - 1);  // a slower thread
  EXPECT_EQ(ids.advance_to(0x4000'0000), wrap + 0x4000'0000);
  EXPECT_EQ(ids.widen(0xFFFF'FFF0), 0xFFFF'FFF0);  // a late record
  EXPECT_EQ(ids.widen(2), wrap + 2);
  EXPECT_EQ(ids.widen(0), 0);
}

TEST(CorrelationIds, AStrayRecordMovesNothing) {
  CorrelationIds ids;
  ids.advance_to(5);
  EXPECT_EQ(ids.widen(0xFFFF'FFF0), 0xFFFF'FFF0);
  EXPECT_EQ(ids.advance_to(6), 6);
}

TEST(CorrelationIds, ThreadsAgreeOverSeveralWraps) {
  CorrelationIds ids;
  std::atomic<CorrelationId> next = 1;
  std::barrier round(3);  // so that no thread falls half a wrap behind
  const auto call = [&] {
    for (int count = 0; count < 100; ++count) {
      round.arrive_and_wait();
      const CorrelationId id = next.fetch_add(wrap / 64);
      const CorrelationId wide = ids.advance_to(static_cast<std::uint32_t>(id));
      EXPECT_EQ(wide, id);
    }
  };
  const std::array threads{std::jthread(call), std::jthread(call), std::jthread(call)};
}

TEST(Selection, FollowsTheLaunchAndNotTheArrival) {
  Selection selection;
  selection.set(10, Selection::all_contexts, true, 0xFFFF'FFF0);
  selection.set(10, 2, false, wrap + 3);
  EXPECT_TRUE(selection.is_on(10));
  selection.set(10, Selection::all_contexts, false, wrap + 5);
  EXPECT_FALSE(selection.is_on(10));
  const auto wanted = [&](std::uint32_t context) {
    std::vector<CorrelationId> ids{0xFFFF'FFF0, 0xFFFF'FFF1, wrap + 3, wrap + 5, wrap + 6, 0};
    std::erase_if(ids, [&](CorrelationId id) { return !selection.wants(10, context, id); });
    return ids;
  };
  EXPECT_THAT(wanted(1), ElementsAre(0xFFFF'FFF1, wrap + 3, wrap + 5, 0));
  EXPECT_THAT(wanted(2), ElementsAre(0xFFFF'FFF1, wrap + 3, 0));
  EXPECT_FALSE(selection.wants(1, 1, wrap + 3));
  selection.forget_the_past();
  EXPECT_THAT(wanted(1), ElementsAre());
}

TEST(Relay, FillsTheProgramsBuffersWithinTheirLimits) {
  static std::array<std::uint8_t, 8> memory;
  static std::vector<std::string> given;
  Relay relay;
  relay.connect({[](std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
                   *buffer = memory.data();
                   *size = memory.size();
                   *max_records = 3;
                 },
                 [](CUctx_st*, std::uint32_t, std::uint8_t* buffer, std::size_t,
                    std::size_t filled) { given.emplace_back(buffer, buffer + filled); }});
  for (const std::string_view record : {"aaaa", "bbb", "cc", "d", "e", "f", "far too long", "g"})
    relay.add({reinterpret_cast<const std::uint8_t*>(record.data()), record.size()});
  EXPECT_THAT(given, ElementsAre());
  relay.deliver(false);
  EXPECT_THAT(given, ElementsAre("aaaabbb", "ccde", "f"));
  relay.deliver(true);
  relay.deliver(true);
  EXPECT_THAT(given, ElementsAre("aaaabbb", "ccde", "f", "g"));
  EXPECT_EQ(relay.take_dropped(), 1);
}

}  // namespace
