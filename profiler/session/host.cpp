// What sources call; core/source.hpp describes each function.
#include <cmath>

#include "core/regions.hpp"
#include "session/gpu.hpp"
#include "session/job.hpp"
#include "session/libraries.hpp"
#include "session/managers.hpp"

namespace sonde::session {
namespace {

using core::Clock;
using core::Lane;
using core::Node;
using core::PathId;
using core::Process;
using core::this_lane;
using model::EventKind;
using model::Use;

class SourceHost final : public core::Host {
 public:
  constexpr SourceHost() : Host(core::demand) {}

  void announce(model::Needs source, std::string_view problem) noexcept override {
    guarded([&] { Process::get().announce(source, problem); });
  }
  void omit(model::Needs source, std::string_view what, double amount) noexcept override {
    guarded([&] { Process::get().note_omission({source, std::string(what)}, amount); });
  }
  [[nodiscard]] std::string library(std::string_view name) const override {
    return library_path(name);
  }
  void warn(std::string_view message) noexcept override {
    guarded([&] { core::warn(message); });
  }

  Node* begin(model::RowKind kind, std::string_view name) noexcept override {
    return sonde_detail_on() != 0 ? core::begin_row(kind, name) : nullptr;
  }
  void end(Node* row) noexcept override { core::end_row(row); }
  void end_innermost(model::RowKind kind) noexcept override {
    if (const Node* row = this_lane != nullptr ? this_lane->innermost(kind) : nullptr)
      core::end_row(row);
  }
  Node* resume(const Node* ended) noexcept override {
    Node* row = begin(ended->step.kind, ended->step.name);
    if (row != nullptr && row->inner == 0) row->visits.set(row->visits.get() - 1);
    return row;
  }
  core::Interval begin_interval(model::RowKind kind, std::string_view group,
                                std::string_view name) noexcept override try {
    return sonde_detail_on() != 0 ? Process::get().intervals().begin(kind, group, name)
                                  : core::Interval{};
  } catch (const std::exception&) {
    return {};
  }
  void end_interval(const core::Interval& interval) noexcept override {
    if (interval.path != core::root_path && !Process::is_forked_child())
      Process::get().intervals().end(interval);
  }
  PathId path_of(const Node* row) noexcept override { return row->path; }
  PathId parent_of(PathId path) override { return Process::get().paths().step(path).parent; }
  PathId path_now() noexcept override {
    return this_lane != nullptr ? this_lane->current_path() : Lane::fork_point();
  }

  void describe(const std::string& key, const std::string& value) noexcept override {
    sonde_set_metadata(key.c_str(), value.c_str());
  }

  void tally_time(Node* row, model::Tally tally) noexcept override {
    const auto ticks = static_cast<double>(Clock::now() - row->start);
    guarded([&] { this_lane->tally(*row, tally, std::floor(ticks * Clock::ns_per_tick())); });
  }
  std::vector<core::Pause> take_pauses(const Node* row) override {
    return this_lane->pauses().take(row->start);
  }

  void count(Node* row, Use use, std::uint64_t bytes) noexcept override {
    guarded([&] { this_lane->count(*row, use, bytes); });
  }

  void count(Node* row, Use use, const core::Message& message) noexcept override {
    guarded([&] {
      this_lane->count(*row, use, message.bytes);
      if (message.peer < 0) return;
      const bool is_sent = use == Use::sent;
      const bool is_one_sided = message.tag < 0;
      if (is_sent || is_one_sided)
        this_lane->count_traffic({message.peer, !is_sent}, message.bytes);
      if (is_one_sided || !Lane::is_tracing()) return;
      this_lane->log().add({is_sent ? row->start : Clock::now(),
                            is_sent ? EventKind::send : EventKind::receive, 0, message.peer,
                            message.tag, message.bytes, message.link});
    });
  }

  Lane* join_team(Node* leader, unsigned thread) noexcept override {
    guarded([&] {
      (this_lane != nullptr ? *this_lane : Process::get().claim_lane(thread)).join_team(*leader);
    });
    return this_lane;
  }
  void leave_team(Lane* worker, const Node* leader) noexcept override {
    guarded([&] { worker->leave_team(leader); });
  }
  void end_team(Node* leader) noexcept override {
    guarded([&] { core::own_lane().close(leader, Clock::now()); });
  }

  void trace_launch(std::uint64_t launch) noexcept override {
    if (Lane::is_tracing())
      this_lane->log().add({.ns = Clock::now(), .kind = EventKind::launch, .link = launch});
  }
  void trace_gpu_work(const core::GpuSlice& slice) noexcept override {
    guarded([&] { Process::get().trace_gpu_work(slice); });
  }
  void set_gpu_memory(std::uint64_t bytes) noexcept override {
    guarded([&] { Process::get().set_in_use(model::gpu_memory, bytes, bytes); });
  }
  void cuda_starts() noexcept override { guarded(session::cuda_starts); }

  void job_starts(model::Ranks& ranks) noexcept override {
    serialised([&] { Job::get().start(ranks); });
  }
  void job_ends() noexcept override {
    serialised([] {
      if (!Job::get().is_under_way()) return;
      for (sonde_manager& manager : managers().alive) guarded([&] { manager.before_job_ends(); });
      Job::get().end();
    });
  }
};

constinit SourceHost source_host;

}  // namespace
}  // namespace sonde::session

extern "C" sonde::core::Host* const sonde_detail_host = &sonde::session::source_host;
