// When the GPU's samplers run, and which kernel gets their counters.
#include <thread>

#include "sources/gpu/call_gate.hpp"
#include "sources/gpu/counter_join.hpp"
#include "sources/gpu/counter_plan.hpp"
#include "sources/gpu/turn_plan.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::gpu;
namespace inside = sonde::model::inside;

constexpr std::uint64_t ms = 1'000'000;

TEST(CallGate, NoThreadIsInsideWhileItIsClosed) {
  CallGate gate;
  std::atomic<int> inside{0};
  std::atomic<bool> is_done{false};
  const auto call_often = [&] {
    for (; !is_done; std::this_thread::yield()) {
      gate.enter();
      ++inside;
      std::this_thread::yield();
      --inside;
      gate.leave();
    }
  };
  gate.enter();
  EXPECT_FALSE(gate.try_close());
  gate.leave();
  const std::array threads{std::jthread(call_often), std::jthread(call_often)};
  for (int closings = 0; closings < 200; std::this_thread::yield()) {
    if (!gate.try_close()) continue;
    std::this_thread::yield();
    EXPECT_EQ(inside, 0);
    ++closings;
    gate.open();
  }
  is_done = true;
}

TEST(TurnPlan, LooksEverLessOftenUntilANewKernelComes) {
  TurnPlan plan;
  const int first = 0;
  const int second = 0;
  const auto looks_in = [&](int launches, const int* code) {
    int looks = 0;
    for (int done = 0; done < launches; ++done) looks += plan.is_due(code, nullptr) ? 1 : 0;
    return looks;
  };
  EXPECT_EQ(looks_in(1100, &first), 10);
  EXPECT_EQ(looks_in(100, &first), 0);
  EXPECT_EQ(looks_in(2, &second), 1);
}

TEST(TurnPlan, EachLongKernelGetsOneTurnOfTheCounters) {
  TurnPlan plan;
  const auto after = [&](const char* kernel, int launches, double ns, bool may_pause = true) {
    for (int done = 0; done < launches; ++done) plan.ran(kernel, ns);
    if (const Turn next = plan.next(may_pause); next != plan.turn()) plan.begin(next);
    return plan.turn();
  };
  plan.begin(Turn::stalls);
  EXPECT_EQ(after("brief", 100'000, 2e3), Turn::stalls);
  EXPECT_EQ(after("first", 10, 1e6), Turn::stalls);
  EXPECT_EQ(after("first", 30, 1e6, false), Turn::stalls);
  EXPECT_EQ(after("first", 1, 1e6), Turn::counters);
  EXPECT_EQ(after("first", 50, 1e6), Turn::counters);
  EXPECT_EQ(after("first", 50, 1e6), Turn::stalls);
  EXPECT_EQ(after("first", 5000, 1e6), Turn::stalls);
  EXPECT_EQ(after("second", 50, 1e6), Turn::counters);
}

TEST(CounterPlan, ReadsTheFirstFewKernelsAndThoseThatMatterWhileThereIsTime) {
  constexpr auto read = CounterPlan::Action::read;
  CounterPlan plan(0);
  for (const char* kernel : {"a", "b", "c", "d"}) {
    EXPECT_EQ(plan.next(1, kernel, 0, 0), read);
    plan.read(250 * ms);
  }
  for (const auto& [kernel, ns] : {std::pair{"minor", ms / 4}, {"major", 50 * ms}}) {
    for (const std::uint64_t measured : {30 * ms, ns}) {
      EXPECT_EQ(plan.next(1, kernel, 0, 1000 * ms), CounterPlan::Action::time);
      plan.timed(kernel, measured);
    }
  }
  EXPECT_EQ(plan.next(1, "minor", 0, 1500 * ms), CounterPlan::Action::none);
  EXPECT_EQ(plan.next(1, "major", 0, 1500 * ms), read);
  EXPECT_NE(plan.next(1, "major", 0, 1500 * ms), read);
  EXPECT_EQ(plan.next(1, "minor", 1, 0), read);
}

TEST(CounterJoin, AnIntervalCountsForAKernelThatRanAloneInIt) {
  CounterJoin join;
  for (std::uint64_t start = 0; start < 1000; start += 100) {
    Reading reading{start, start + 100};
    reading.counters[inside::dram_read_bytes] = 10;
    join.add_reading(reading);
  }
  inside::Kernel alone;
  inside::Kernel next;
  inside::Kernel beside;
  join.add_work(500, 800, &beside);
  join.add_work(40, 350, &alone);
  join.add_work(350, 500, &next);
  join.add_work(500, 800, nullptr);
  join.settle(1000);
  EXPECT_EQ(alone.counters[inside::dram_read_bytes], 30);
  EXPECT_EQ(alone.counters[inside::sampled_ns], 260);
  EXPECT_EQ(alone.mixed_ns, 50);
  EXPECT_EQ(next.counters[inside::sampled_ns], 100);
  EXPECT_EQ(beside.counters[inside::sampled_ns], 0);
  EXPECT_EQ(beside.overlapped_ns, 300);
}

}  // namespace
