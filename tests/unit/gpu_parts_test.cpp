// The parts of the GPU layer that follow memory, clocks and contexts.
#include <thread>

#include "sources/gpu/contexts.hpp"
#include "sources/gpu/ledger.hpp"
#include "sources/gpu/timebase.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::gpu;
using namespace std::chrono_literals;

TEST(Ledger, MemoryLastsWhileItHasAHandleOrAMapping) {
  Ledger ledger;
  for (const std::uint64_t address : {1000, 1100}) {  // the driver uses the handle again
    ledger.create(7, 100);
    ledger.map(address, 100, 7);
    ledger.map(address + 4000, 100, 7);
    ledger.release(7);
  }
  ledger.unmap(5000, 200);
  EXPECT_EQ(ledger.total(), 200);
  ledger.retain(8, 1150);
  ledger.unmap(1000, 200);
  EXPECT_EQ(ledger.total(), 100);
  ledger.release(8);
  ledger.map(1000, 100, 9);  // another process's
  ledger.release(9);
  EXPECT_EQ(ledger.total(), 0);
}

TEST(Ledger, AReplayKeepsWhatItsGraphDoesNotFree) {
  Ledger ledger;
  ledger.allocate(1, 5, &ledger);
  const std::vector<MemoryNode> nodes{{100, 30}, {100, 0}, {200, 20}, {300, 15}, {200, 0}};
  EXPECT_EQ(ledger.replay(nodes), 40);
  ledger.replay(nodes);
  ledger.forget(&ledger);
  EXPECT_EQ(ledger.total(), 15);
}

TEST(Timebase, TurnsTicksIntoNanosecondsOrGivesUp) {
  constexpr std::uint64_t ns = 1'800'000'000'000'000'000;
  const Timebase timebase{{9'000'000, ns}, {12'000'000, ns + 1'000'000}};
  Record record{{}, 1, 0, 9'000'300, 9'003'300};
  timebase.convert(record);
  EXPECT_EQ(std::pair(record.start_ns, record.end_ns), std::pair(ns + 100, ns + 1100));
  for (Record spoilt : {Record{{}, 1, 0, 1, 9'003'300}, Record{{}, 1, 0, ns, ns + 5}}) {
    timebase.convert(spoilt);
    EXPECT_FALSE(spoilt.has_times());
  }
}

/// A context is the number of waits for it, or negative once it has been destroyed.
using State = std::atomic<int>;

void synchronise(Contexts::Context context) {
  std::this_thread::yield();
  EXPECT_GE((*static_cast<State*>(context))++, 0);
}

TEST(Contexts, NoneIsWaitedForOnceItsDestructionHasBegun) {
  Contexts contexts(synchronise);
  std::vector<State> states(300);
  std::atomic<bool> is_done = false;
  const std::jthread flusher([&] {
    while (!is_done) {
      contexts.wait_for({});
      std::this_thread::sleep_for(10us);
    }
  });
  for (State& state : states) {
    contexts.add(&state, 0);
    std::this_thread::sleep_for(50us);
    contexts.destruction_begins({&state});
    state = -1'000'000;
    std::this_thread::sleep_for(50us);
    contexts.remove(&state);
    contexts.destruction_ended({&state});
  }
  is_done = true;
}

TEST(Contexts, ThoseOfOtherGpusAreStillWaitedFor) {
  Contexts contexts(synchronise);
  std::array<State, 2> waits{};
  for (const unsigned device : {0, 1}) contexts.add(&waits.at(device), device);
  contexts.destruction_begins({.device = 0});
  contexts.wait_for({});
  contexts.destruction_ended({.device = 0});
  contexts.wait_for({});
  EXPECT_EQ(std::pair(waits[0].load(), waits[1].load()), std::pair(1, 2));
}

}  // namespace
