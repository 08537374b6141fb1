// Where the plain lookup strategies wait for their device.
#include <gmock/gmock.h>

#include "miniapps/lookup/strategies.hpp"

namespace lookup {
namespace {

/// Notes each phase by a letter: Sample, Lookup, Wait and Total.
// NOLINTNEXTLINE(misc-multiple-inheritance): as every plain backend is
class Recorder final : public Backend, public Phases {
 public:
  using Phases::Phases;

  std::string calls;

  void wait() override { calls += 'W'; }
  std::uint64_t run(Batch batch) override { return run_strategy(batch, *this); }
  void watch(Watch /*unused*/) override {}
  std::vector<Observation> observations() override { return {}; }

  void follow_particles(Batch /*unused*/) override { calls += 'L'; }
  void sample_and_look_up(Batch /*unused*/) override { calls += 'L'; }
  void sample(Batch /*unused*/) override { calls += 'S'; }
  std::uint64_t count(int /*unused*/) override { return 1; }
  void move_fuel_to_front() override {}
  void sort_by_material() override {}
  void sort_by_energy(Batch /*unused*/) override {}
  void look_up(Batch /*unused*/, unsigned /*unused*/) override { calls += 'L'; }
  std::uint64_t sum_scores() override { return (calls += 'T').size(); }
};

std::string calls_of(Mode mode, int strategy, bool is_async) {
  Recorder recorder({{mode, material_count, 1}, strategy, material_count, {}, is_async});
  recorder.run({0, material_count});
  return recorder.calls;
}

TEST(Phases, SamplingAndLookupsEachEndWithOneWaitUnlessAsync) {
  EXPECT_EQ(calls_of(Mode::history, 0, false), "LWT");
  EXPECT_EQ(calls_of(Mode::history, 0, true), "LT");
  EXPECT_EQ(calls_of(Mode::event, 0, false), "LWT");
  EXPECT_EQ(calls_of(Mode::event, 0, true), "LT");
  for (int strategy = 1; strategy < tuned_variant; ++strategy) {
    EXPECT_THAT(calls_of(Mode::event, strategy, false), testing::MatchesRegex("SWL+WT"));
    EXPECT_THAT(calls_of(Mode::event, strategy, true), testing::MatchesRegex("SL+T"));
  }
}

}  // namespace
}  // namespace lookup
