// Everything at once in the profiler's core, to be run under the sanitizers: threads that come and
// go, nest at random, misbehave and join teams, while recordings start, stop and are read.
#include <sonde/sonde.hpp>

#include <cstdio>
#include <random>
#include <thread>

#include "core/process.hpp"

namespace {

using namespace sonde;
using core::Process;

constexpr int rounds = 8;
constexpr int threads = 4;
constexpr int steps = 2000;
constexpr core::LoopTag shared_tag = 1;

void wander(unsigned seed, const core::Node& leader) {
  std::minstd_rand random(seed);
  core::ThreadTree& tree = core::own_tree();
  tree.team.join(leader);
  for (int step = 0; step < steps; ++step) {
    sonde_detail_iteration_of(shared_tag);
    SONDE_LOOP_SCOPE("loop " + std::to_string(random() % 20));
    SONDE_ITERATION();
    SONDE_WORK(8, 1, SONDE_FP64);
    tree.traffic.count({static_cast<int>(random() % 50), false}, 8);
    SONDE_BEGIN("counted");
    if (random() % 50 == 0) SONDE_SCOPE(std::string(model::limit::name_bytes + 1, 'n'));
    if (random() % 50 == 0) SONDE_BEGIN("never closed");
    SONDE_END("counted");
  }
}

struct Discard final : model::TraceSink {
  void begin_rank(const model::TraceHeader& /*header*/) override {}
  void add(std::size_t /*track*/, std::span<const model::Event> /*events*/) override {}
  void finish(const model::Metadata& /*unused*/,
              const std::vector<std::string>& /*unused*/) override {}
};

void read_again_and_again(const std::stop_token& stop) {
  Process& process = Process::get();
  for (std::uint64_t bytes = 0; !stop.stop_requested(); ++bytes) {
    core::Recording recording;
    recording.needs =
        model::feature::events | model::feature::loop_blocks | model::feature::gpu_memory;
    process.start(recording);
    process.set_in_use(core::of_gpu, bytes, bytes);
    std::this_thread::yield();
    process.stop(recording, false);
    Discard sink;
    process.trace_of(recording, false).play(sink, [](core::Ticks ticks) { return ticks; });
  }
}

}  // namespace

int main() {
  Process& process = Process::get();
  core::Recording all;
  all.needs = model::feature::events | model::feature::loop_blocks;
  core::active.block_iterations.set(3);
  Process::follow(all.needs | model::feature::gpu_memory);
  process.start(all);
  {
    const std::jthread reader(read_again_and_again);
    for (unsigned round = 0; round < rounds; ++round) {
      core::Node* shared = core::begin_row(model::FrameKind::loop, "shared");
      shared->loop->tag.set(shared_tag);
      core::Node* leader = core::begin_row({model::FrameKind::parallel, "openmp"}, "team");
      std::vector<std::jthread> team(threads);
      for (unsigned index = 0; index < threads; ++index)
        team[index] = std::jthread([=] { wander(1 + round * threads + index, *leader); });
      team.clear();
      core::end_row(leader);
      core::end_row(shared);
    }
  }
  process.stop(all, false);  // at an exit, the last delta would look at every node

  std::uint64_t visits = 0;
  std::uint64_t iterations = 0;
  const model::Profile profile = all.profile(process.paths(), {}, 0, [](auto& /*builder*/) {});
  for (const model::PathId row : profile.tree.rows()) {
    visits += profile.tree[row].name == "counted" ? profile.whole(row, "visits") : 0;
    iterations += profile.tree[row].name == "shared" ? profile.whole(row, "iterations") : 0;
  }
  std::printf("%llu visits\n", static_cast<unsigned long long>(visits));
  return visits == std::uint64_t{rounds} * threads * steps && iterations == visits ? 0 : 1;
}
