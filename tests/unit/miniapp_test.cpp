// The parts that all miniapps share.
#include "miniapps/common/console.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/timing.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace miniapp;

TEST(Timing, WaitsBeforeEachTimedRunAndWarmsUpOnlyWithRepeat) {
  std::string calls;
  const auto wait = [&] { calls += 'w'; };
  const auto run = [&] { calls += 'r'; };
  EXPECT_EQ(time_runs(std::nullopt, wait, run).runs, 1);
  EXPECT_EQ(calls, "wr");
  calls.clear();
  EXPECT_EQ(time_runs(2, wait, run).runs, 2);
  EXPECT_EQ(calls, "rwrwr");
}

TEST(Timing, Median) {
  EXPECT_EQ(summarise(std::array{9.0, 1.0, 2.0}).median, 2);
  const Timing even = summarise(std::array{9.0, 1.0, 2.0, 4.0});
  EXPECT_EQ(std::tuple(even.median, even.min, even.max), std::tuple(3, 1, 9));
}

TEST(Console, Commas) {
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(1'026'875'700), "1,026,875,700");
}

class MemoryTest : public testing::Test {
 protected:
  MemoryTest() { root.put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   8000 kB\n"); }
  Scratch root;
};

TEST_F(MemoryTest, RanksOnANodeShareIt) {
  EXPECT_EQ(available_host_bytes(root.path()), 8000 * 1024);
  ::setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "4", 1);
  EXPECT_EQ(available_host_bytes(root.path()), 2000 * 1024);
  ::unsetenv("OMPI_COMM_WORLD_LOCAL_SIZE");
}

TEST_F(MemoryTest, AControlGroupAboveLimitsItAndItsFileCacheIsFree) {
  root.put("proc/self/cgroup", "0::/job/step\n");
  root.put("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.put("sys/fs/cgroup/job/memory.max", "5000\n");
  root.put("sys/fs/cgroup/job/memory.current", "3000\n");
  root.put("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 700\nactive_file 300\n");
  EXPECT_EQ(available_host_bytes(root.path()), 3000);
}

TEST_F(MemoryTest, VersionOneControlGroups) {
  root.put("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
  root.put("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
  root.put("sys/fs/cgroup/memory/job/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(available_host_bytes(root.path()), 4000);
}

}  // namespace
