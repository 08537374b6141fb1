#include "core/process.hpp"

#include <sched.h>
#include <sonde/sonde.h>

#include <charconv>

#include "core/other_threads.hpp"

namespace sonde::core {
namespace {

/// Empty if the system does not tell.
std::vector<std::uint32_t> allowed_processors(pid_t thread) {
  std::array<cpu_set_t, 8> mask{};  // for the most processors that Linux can have
  std::vector<std::uint32_t> allowed;
  if (::sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return allowed;
  for (std::uint32_t processor = 0; processor < mask.size() * CPU_SETSIZE; ++processor) {
    if (CPU_ISSET_S(processor, sizeof mask, mask.data())) allowed.push_back(processor);
  }
  return allowed;
}

}  // namespace

constinit thread_local ThreadTree* this_tree __attribute__((tls_model("initial-exec"))) = nullptr;

Process::Process() {
  Clock::initialise();
  changes_.last_delta.set(Clock::now());
  trees_.push_back(std::make_unique<ThreadTree>(paths_, changes_, 0));
  trees_.front()->holder = ::getpid();
  ::pthread_key_create(&thread_end_, release_tree);
  ::pthread_atfork(nullptr, nullptr, stand_down_in_child);
}

void Process::stand_down_in_child() {
  is_forked_ = true;
  active.wanted.set(0);
  active.running.set(0);
  active.has_hooks.set(false);
  __atomic_store_n(&sonde_detail_measuring, 0, __ATOMIC_RELAXED);
}

void Process::follow(model::Features needs) {
  namespace feature = model::feature;
  Process& process = get();
  memory_budget::limit_arenas();
  if ((needs & (feature::loop_stats | feature::io | feature::comm_stats)) != 0) Watchers::prepare();
  if ((needs & feature::io) != 0) own_tree();
  const std::scoped_lock lock(process.mutex_);
  active.wanted.set(active.wanted.get() | needs);
  process.publish_hooks();
  __atomic_store_n(&sonde_detail_measuring, 1, __ATOMIC_RELAXED);
}

void Process::publish_hooks() {
  namespace feature = model::feature;
  const model::Features hooked = feature::host_memory | feature::gpu_memory | feature::nvtx;
  const model::Features watched = feature::loop_stats | feature::io | feature::comm_stats |
                                  (has_held_values_.get() ? feature::values : 0);
  active.takes_readings.set((active.wanted.get() & watched) != 0);
  active.has_hooks.set((active.wanted.get() & (hooked | watched)) != 0);
}

const FigureIds* Process::figure(const model::Figure& description) {
  constexpr std::size_t most_figures = 240;  // so that a profile can be read back
  const MarkedLock lock(mutex_);
  const std::string& name = description.front().name;
  if (const auto known = figures_.find(name); known != figures_.end())
    return known->second.size() == description.size() ? &known->second : nullptr;
  const auto is_taken = [&](const model::Metric& one) {
    return metrics_.find(one.name).has_value();
  };
  const bool is_programs = description.front().source.empty();
  if (is_programs &&
      (figures_.size() >= most_figures || std::ranges::any_of(description, is_taken)))
    return nullptr;
  FigureIds ids;
  for (const model::Metric& metric : description) ids.push_back(metrics_.add(metric));
  return &(figures_[name] = std::move(ids));
}

void Process::take_readings() {
  if (this_tree != nullptr && (active.wanted.get() & model::feature::io) != 0)
    guarded([] { this_tree->watchers.io.charge(this_tree->stack.current_path()); });
  for (std::size_t index = 0; index < trees_.size() && !figures_.empty(); ++index) {
    trees_[index]->watchers.readings.take_delta([&](PathId path, model::MetricId id, double value) {
      const model::Metric& metric = metrics_[id];
      if (metric.unit.empty() && value != std::floor(value)) metrics_.raise_decimals(id, 6);
      add_to_running([&](Recording& to) {
        const auto [known, is_new] = to.metered.try_emplace({path, id}, value);
        if (!is_new) known->second = model::combined(metric.combine, known->second, value);
      });
    });
  }
}

ThreadTree& Process::claim_tree(std::size_t preferred) {
  const MarkedLock lock(mutex_);
  if (::gettid() == ::getpid()) {
    ++trees_claimed;
    this_tree = trees_.front().get();
  } else {
    while (trees_.size() <= preferred || vacant_trees_.empty()) {
      vacant_trees_.reserve(trees_.size());
      vacant_trees_.push_back(
          trees_.emplace_back(std::make_unique<ThreadTree>(paths_, changes_, trees_.size())).get());
    }
    auto vacant = std::ranges::find(vacant_trees_, trees_[preferred].get());
    if (vacant == vacant_trees_.end()) --vacant;
    ++trees_claimed;
    this_tree = *vacant;
    vacant_trees_.erase(vacant);
  }
  this_tree->holder = ::gettid();
  ::pthread_setspecific(thread_end_, this_tree);
  return *this_tree;
}

void Process::release_tree(void* tree) {
  if (is_forked_) return;
  auto* ended = static_cast<ThreadTree*>(tree);
  ended->vacate();
  this_tree = nullptr;
  Process& process = get();
  const MarkedLock lock(process.mutex_);
  if (ended != process.trees_.front().get()) process.vacant_trees_.push_back(ended);
  ended->holder = 0;
  // Its times are lost: to read them now would take a descriptor that the host may count on.
  try {
    if (is_tracing()) ended->last_allowed = allowed_processors(0);
  } catch (const std::bad_alloc&) {
    ended->last_allowed.clear();
  }
}

model::CpuUse Process::cpu_use_of(const ThreadTree& tree) {
  if (tree.holder == 0) return {tree.last_allowed};
  const GuestScope guest;
  model::CpuUse use{allowed_processors(tree.holder)};
  const std::string path = fmt::format("/proc/self/task/{}/schedstat", tree.holder);
  const int fd = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return use;
  std::array<char, 64> text{};  // nanoseconds on a core, nanoseconds waiting for one, and turns
  const char* const end = text.data() + std::max<ssize_t>(::read(fd, text.data(), text.size()), 0);
  ::close(fd);
  const char* const space = std::from_chars(text.data(), end, use.running_ns).ptr;
  if (space != end) std::from_chars(space + 1, end, use.queued_ns);
  return use;
}

void Process::take_delta(bool is_last) {
  const Ticks before = changes_.last_delta.get();
  const Ticks now = std::max(Clock::now(), before);
  const Peaks in_use{active.in_use[0].get(), active.in_use[1].get()};
  for (Recording* recording : running_) {
    recording->progress = {recording->progress.elapsed + now - before, in_use};
    recording->last_delta = now;
    if (!recording->spans.empty()) recording->spans.back().end = now;
  }
  for (std::size_t index = 0; index < trees_.size() && (is_last || in_use != Peaks{}); ++index) {
    ThreadTree& tree = *trees_[index];
    if (is_last) tree.nodes.mark_left_open(true);
    // The top notes the memory in use, and the regions around it inherit its peaks in a report.
    if (Node* top = tree.stack.top()) tree.nodes.note_changed(*top);
  }

  std::size_t thread = 0;
  const NodeStore::DeltaSink sink = [this, &thread](const Totals& totals, const Details& details) {
    add_to_running(
        [&](Recording& to) { to.threads[thread].paths.add(totals, details, to.progress); });
  };
  changes_.stores.drain([&](NodeStore& nodes) {
    thread = nodes.thread();
    if (thread == Intervals::thread) return;
    ThreadTree& tree = *trees_[thread];
    nodes.take_delta(now, &tree == this_tree, sink);
    tree.traffic.take_delta([&](Peer peer, const model::Amounts& amounts) {
      add_to_running([&](Recording& to) { to.threads[thread].traffic[peer] += amounts; });
    });
  });
  take_readings();
  thread = Intervals::thread;
  const Ticks overlap = intervals_.take_delta(now, is_last, sink);
  changes_.last_delta.set(now);

  if (overlap > 0) {
    caveats_[""].omissions
        ["Seconds by which ranges or sections of one name overlapped, and that count once"] +=
        static_cast<double>(overlap) * Clock::ns_per_tick() / 1e9;
  }
  take_losses(caveats_);
  add_to_running([&](Recording& to) {
    to.caveats.merge(caveats_);
    raise_to(to.peaks, peaks_);
    model::add_to(to.metered, metered_);
  });
  caveats_ = {};
  peaks_ = in_use;
  metered_.clear();
}

void Process::start(Recording& recording) try {
  const std::scoped_lock lock(mutex_);
  take_delta(false);
  const bool was_stopped = running_.insert(&recording).second;
  publish_needs();
  changes_.switches.for_each_since(
      recording.last_delta, [&](std::size_t thread, PathId path, bool is_open) {
        recording.threads[thread].paths.set_open(path, is_open, recording.progress);
      });
  if ((recording.needs & model::feature::events) == 0 || !(was_stopped || recording.spans.empty()))
    return;
  const Ticks now = changes_.last_delta.get();
  Span& span = recording.spans.emplace_back(Span{now, now, {}});
  for (const auto& tree : trees_) {
    const std::vector<Node*> open = tree->stack.open_nodes();
    std::transform(open.rbegin(), open.rend(), std::back_inserter(span.open.emplace_back()),
                   std::mem_fn(&Node::path));
  }
} catch (const std::bad_alloc&) {
  recording.is_spoiled = true;
}

std::vector<OpenLoop> open_loops_of_process() {
  std::vector<OpenLoop> loops;
  const MarkedLock lock(Process::get().mutex_);
  for (const auto& tree : Process::get().trees_) tree->iterations.list_open_loops(loops);
  return loops;
}

}  // namespace sonde::core
