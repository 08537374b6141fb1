// What sources call; core/recorder.hpp describes each function.
#include <cmath>

#include "core/call_sites.hpp"
#include "core/other_threads.hpp"
#include "session/job.hpp"
#include "session/manager.hpp"
#include "session/polling.hpp"

namespace sonde::session {
namespace {

using namespace core;
using model::MetricId;

std::string_view name_of(model::Features source) {
  return source == 0 ? "" : model::source_table[std::countr_zero(source)].name;
}

/// What a library calls in the course of another call is of that call's site.
bool takes_site(RowType type) {
  const bool is_lock = type.kind == FrameKind::barrier && (type.roles & model::role::wait) != 0;
  if (!is_call(type.kind) && type.kind != FrameKind::parallel && !is_lock) return false;
  const Node* top = this_tree != nullptr ? this_tree->stack.top() : nullptr;
  return top == nullptr || !is_call(top->type.kind);
}

/// Apart from enter(), so that a run without call sites pays only for a test.
[[gnu::noinline]] Node* enter_at_site(RowType type, std::string_view name) noexcept {
  if (takes_site(type)) type.site = active.call_sites.load()->here();
  return begin_row(type, name);
}

PathId path_in(const ThreadTree* tree) {
  return tree != nullptr ? tree->stack.current_path() : CallStack::fork_point();
}

class ProcessRecorder final : public Recorder,
                              public TeamRecorder,
                              public JobRecorder,
                              public GpuRecorder {
 public:
  constexpr ProcessRecorder() : Recorder(core::active) {}

  TeamRecorder& teams() noexcept override { return *this; }
  JobRecorder& job() noexcept override { return *this; }
  GpuRecorder& gpu() noexcept override { return *this; }

  void announce(model::Features source, std::string_view problem) noexcept override {
    guarded([&] { Process::get().announce(name_of(source), problem); });
  }
  void omit(model::Features source, std::string_view what, double amount) noexcept override {
    guarded([&] { Process::get().note_omission(name_of(source), what, amount); });
  }
  [[nodiscard]] std::string library(std::string_view name) const override {
    return library_path(name);
  }
  void warn(std::string_view message) noexcept override {
    guarded([&] { core::warn(message); });
  }

  void split_rows_by(CallSites& sites) noexcept override { active.call_sites = &sites; }

  Node* enter(RowType type, std::string_view name) noexcept override {
    if (sonde_detail_on() == 0) return nullptr;
    if (active.call_sites != nullptr) return enter_at_site(type, name);
    return begin_row(type, name);
  }
  void leave(Node* row) noexcept override { end_row(row); }
  void leave_innermost(RowType type) noexcept override {
    if (Node* row = this_tree != nullptr ? this_tree->search.innermost(type) : nullptr)
      end_row(row);
  }
  Node* resume(const Node* ended) noexcept override {
    Node* row = enter(ended->type, ended->name);
    if (row != nullptr && !this_tree->stack.is_inside_folded())
      row->visits.set(row->visits.get() - 1);
    return row;
  }
  Interval begin_interval(RowType type, std::string_view group,
                          std::string_view name) noexcept override try {
    return sonde_detail_on() != 0 ? Process::get().intervals().begin(type, group, name)
                                  : Interval{};
  } catch (const std::exception&) {
    count_loss(Loss::visits);
    return {};
  }
  void end_interval(const Interval& interval) noexcept override {
    if (interval.path != root_path && !Process::is_forked_child())
      Process::get().intervals().end(interval);
  }
  PathId path_of(const Node* row) noexcept override { return row->path; }
  PathId parent_of(PathId path) override {
    const Locking locking;
    return Process::get().paths().parent(path);
  }
  PathId current_path() noexcept override { return path_in(this_tree); }

  void describe(const std::string& key, const std::string& value) noexcept override {
    sonde_set_metadata(key.c_str(), value.c_str());
  }

  MetricId metric(const model::Metric& description) override {
    return Process::get().metric(description);
  }
  void add(Node* row, MetricId metric, double value) noexcept override {
    guarded([&] { this_tree->nodes.add(*row, metric, value); });
  }
  void add_elapsed(Node* row, MetricId metric) noexcept override {
    add(row, metric,
        std::floor(static_cast<double>(Clock::now() - row->start) * Clock::ns_per_tick()));
  }

  void count(Node* row, MetricId amount, std::uint64_t bytes) noexcept override {
    guarded([&] {
      this_tree->nodes.count(*row, amount, bytes);
      this_tree->watchers.messages.count(amount, -1, bytes);
    });
  }
  void count(Node* row, MetricId amount, const Message& message) noexcept override {
    guarded([&] {
      this_tree->nodes.count(*row, amount, message.bytes);
      this_tree->watchers.messages.count(amount, message.peer, message.bytes);
      if (message.peer < 0) return;
      const bool is_sent = amount == "sent";
      const bool is_one_sided = message.tag < 0;
      if (is_sent || is_one_sided)
        this_tree->traffic.count({message.peer, !is_sent}, message.bytes);
      if (is_one_sided || !is_tracing()) return;
      this_tree->stack.log().add({is_sent ? row->start : Clock::now(),
                                  is_sent ? EventKind::send : EventKind::receive, 0, message.peer,
                                  message.tag, message.bytes, message.link, message.communicator,
                                  message.request, message.join});
    });
  }
  void trace(Event event) noexcept override {
    if (this_tree == nullptr || !is_tracing()) return;
    event.ns = Clock::now();
    this_tree->stack.log().add(event);
  }

  // As TeamRecorder
  ThreadTree* join(Node* leader, unsigned thread) noexcept override {
    guarded([&] {
      (this_tree != nullptr ? *this_tree : Process::get().claim_tree(thread)).team.join(*leader);
    });
    return this_tree;
  }
  void leave(ThreadTree* worker, const Node* leader) noexcept override {
    guarded([&] { worker->team.leave(leader); });
  }
  void end(Node* leader) noexcept override {
    guarded([&] { own_tree().recovery.close(leader, Clock::now()); });
  }

  // As JobRecorder
  void starts(model::Ranks& ranks) noexcept override {
    serialised([&] { Job::get().start(ranks); });
  }
  void ends() noexcept override {
    serialised([] {
      if (!Job::get().is_under_way()) return;
      for (sonde_manager& manager : managers().alive) guarded([&] { manager.before_job_ends(); });
      Job::get().end();
    });
  }

  // As GpuRecorder
  std::uint64_t counted_launches() noexcept override { return active.counted_launches.get(); }
  std::uint64_t counter_interval_ns() noexcept override { return active.counter_interval_ns.get(); }
  std::vector<LongHostVisit> take_long_visits(const Node* launch) override {
    return this_tree->stack.long_visits().take(launch->start);
  }
  void trace_launch(std::uint64_t launch) noexcept override {
    trace({.kind = EventKind::launch, .link = launch});
  }
  void trace_work(const GpuSlice& slice) noexcept override {
    guarded([&] { Process::get().gpu_tracks().add(slice); });
  }
  void trace_counter(std::uint32_t device, const char* name, std::int64_t ns,
                     double value) noexcept override {
    guarded([&] { Process::get().gpu_tracks().add(device, name, ns, value); });
  }
  void set_memory_in_use(std::uint64_t bytes) noexcept override {
    guarded([&] { Process::get().set_in_use(of_gpu, bytes, bytes); });
  }
  void driver_starts() noexcept override { guarded(gpu_driver_starts); }
  void uses(const std::string& bus_id) noexcept override {
    guarded([&] { Polling::get().add_gpu(bus_id); });
  }
};

constinit ProcessRecorder process_recorder;

}  // namespace
}  // namespace sonde::session

sonde::core::Recorder* const sonde::core::sonde_detail_recorder = &session::process_recorder;

namespace sonde::core {

ThreadTree* const* sonde_detail_tree_variable() noexcept { return &this_tree; }

PathId sonde_detail_path_in(const ThreadTree* tree) noexcept {
  return session::path_in(trees_claimed > 0 ? tree : nullptr);
}

std::int32_t sonde_detail_track_of(const ThreadTree* tree) noexcept {
  return trees_claimed > 0 && tree != nullptr ? static_cast<std::int32_t>(tree->nodes.thread())
                                              : -1;
}

Ticks sonde_detail_now() noexcept { return Clock::now(); }

}  // namespace sonde::core
