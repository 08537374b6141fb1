#include "sources/mpi/roll_call.hpp"

#include <gtest/gtest.h>

#include <latch>
#include <mutex>
#include <random>
#include <set>
#include <thread>

namespace {

using namespace std::chrono_literals;
using sonde::mpi::RollCall;

/// Each request may take a while, before and after it has its effect.
class SlowBoard final : public sonde::mpi::NoticeBoard {
 public:
  bool post(const std::string& name) override {
    return slowly([&] { return is_working && names.insert(name).second; });
  }
  bool has(const std::string& name) override {
    return slowly([&] { return names.contains(name); });
  }
  void remove(const std::string& name) override {
    slowly([&] { return names.erase(name) > 0; });
  }

  void dawdle(int most_us) {
    std::unique_lock lock(mutex_);
    const std::chrono::microseconds pause(random_() % most_us);
    lock.unlock();
    std::this_thread::sleep_for(pause);
  }

  std::set<std::string> names;
  bool is_working = true;

 private:
  template <class Request>
  bool slowly(Request request) {
    dawdle(200);
    std::unique_lock lock(mutex_);
    const bool result = request();
    lock.unlock();
    dawdle(200);
    return result;
  }

  std::mutex mutex_;
  std::minstd_rand random_;
};

/// The ranks that come arrive at random, within `spread_us`.
std::vector<RollCall::Neighbours> call(SlowBoard& board, const std::vector<int>& coming, int size,
                                       int spread_us, RollCall::Duration patience) {
  std::vector<RollCall::Neighbours> found(size);
  std::latch answered(std::ssize(coming));
  std::vector<std::jthread> threads;
  threads.reserve(coming.size());
  for (const int rank : coming) {
    threads.emplace_back([&, rank] {
      board.dawdle(spread_us);
      RollCall roll_call(board, rank, size);
      found[rank] = roll_call.answer(patience).value();
      answered.arrive_and_wait();
      roll_call.withdraw();
      roll_call.clear();
    });
  }
  threads.clear();
  return found;
}

TEST(RollCall, EndsAsSoonAsAllHaveCome) {
  SlowBoard board;
  const auto found = call(board, {0, 1, 2}, 3, 3000, 24h);
  EXPECT_EQ(std::pair(found[1].below, found[1].above),
            std::pair(std::optional(0), std::optional(2)));
  EXPECT_FALSE(found[0].below || found[2].above);
  EXPECT_TRUE(board.names.empty());
}

TEST(RollCall, RanksAgreeHoweverLateTheyAre) {
  SlowBoard board;
  int links = 0;
  for (int round = 0; round < 60; ++round) {
    const auto found = call(board, {1, 2, 3, 5, 6}, 8, 3000, 500us);
    int chains = 0;
    for (int rank = 0; rank < 8; ++rank) {
      const auto [below, above] = found[rank];
      ASSERT_EQ(above ? found[*above].below : rank, rank);
      ASSERT_EQ(below ? found[*below].above : rank, rank);
      links += above ? 1 : 0;
      chains += above && !below ? 1 : 0;
    }
    ASSERT_LE(chains, 1);
    ASSERT_TRUE(board.names.empty());
  }
  EXPECT_GT(links, 0);
}

TEST(RollCall, NeedsABoardThatWorks) {
  SlowBoard board;
  board.is_working = false;
  EXPECT_FALSE(RollCall(board, 0, 2).answer(24h));
}

}  // namespace
