// The parts of the CUDA source that follow memory and contexts, and that serve a second client.
#include <thread>

#include "sources/cuda/contexts.hpp"
#include "sources/cuda/ledger.hpp"
#include "sources/cuda/relay.hpp"
#include "sources/cuda/timebase.hpp"
#include "tests/unit/helpers.hpp"

namespace {

using namespace sonde::cuda;
using namespace std::chrono_literals;
using testing::ElementsAre;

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

TEST(Selection, FollowsTheLaunchAndNotTheArrival) {
  Selection selection;
  selection.set(10, Selection::all_contexts, true, 0xFFFF'FFF0);
  selection.set(10, 2, false, 3);
  EXPECT_TRUE(selection.is_on(10));
  selection.set(10, Selection::all_contexts, false, 5);
  EXPECT_FALSE(selection.is_on(10));
  const auto wanted = [&](std::uint32_t context) {
    std::vector<CorrelationId> ids{0xFFFF'FFF0, 0xFFFF'FFF1, 3, 5, 6, 0};
    std::erase_if(ids, [&](CorrelationId id) { return !selection.wants(10, context, id); });
    return ids;
  };
  EXPECT_THAT(wanted(1), ElementsAre(0xFFFF'FFF1, 3, 5, 0));
  EXPECT_THAT(wanted(2), ElementsAre(0xFFFF'FFF1, 3, 0));
  EXPECT_FALSE(selection.wants(1, 1, 3));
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
  relay.fill();
  EXPECT_THAT(given, ElementsAre("aaaabbb", "ccde", "f"));
  relay.flush();
  relay.flush();
  EXPECT_THAT(given, ElementsAre("aaaabbb", "ccde", "f", "g"));
  EXPECT_EQ(relay.take_dropped(), 1);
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

Contexts::Context context_of(State& state) { return reinterpret_cast<Contexts::Context>(&state); }

void synchronise(Contexts::Context context) {
  std::this_thread::yield();
  EXPECT_GE((*reinterpret_cast<State*>(context))++, 0);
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
    contexts.add(context_of(state), 0);
    std::this_thread::sleep_for(50us);
    contexts.destruction_begins({context_of(state)});
    state = -1'000'000;
    std::this_thread::sleep_for(50us);
    contexts.remove(context_of(state));
    contexts.destruction_ended({context_of(state)});
  }
  is_done = true;
}

TEST(Contexts, ThoseOfOtherGpusAreStillWaitedFor) {
  Contexts contexts(synchronise);
  std::array<State, 2> waits{};
  for (const unsigned device : {0, 1}) contexts.add(context_of(waits.at(device)), device);
  contexts.destruction_begins({.device = 0});
  contexts.wait_for({});
  contexts.destruction_ended({.device = 0});
  contexts.wait_for({});
  EXPECT_EQ(std::pair(waits[0].load(), waits[1].load()), std::pair(1, 2));
}

}  // namespace
