#include "core/process.hpp"

#include <sonde/sonde.h>
#include <unistd.h>

#include <utility>

#include "core/guest.hpp"
#include "core/losses.hpp"
#include "core/memory_budget.hpp"

namespace sonde::core {

constinit thread_local ThreadTree* this_tree __attribute__((tls_model("initial-exec"))) = nullptr;

Process::Process() {
  Clock::initialise();
  changes_.last_delta.set(Clock::now());
  trees_.push_back(std::make_unique<ThreadTree>(paths_, changes_, 0));
  ::pthread_key_create(&thread_end_, release_tree);
  ::pthread_atfork(nullptr, nullptr, stand_down_in_child);
}

Process& Process::get() {
  static auto* const process = new Process;
  return *process;
}

void Process::stand_down_in_child() {
  is_forked_ = true;
  active.wanted.set(0);
  active.running.set(0);
  __atomic_store_n(&sonde_detail_measuring, 0, __ATOMIC_RELAXED);
}

void Process::follow(model::Features needs) {
  get();
  memory_budget::limit_arenas();
  active.wanted.set(active.wanted.get() | needs);
  __atomic_store_n(&sonde_detail_measuring, 1, __ATOMIC_RELAXED);
}

ThreadTree& Process::claim_tree(std::size_t preferred) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (::gettid() == ::getpid()) {
    this_tree = trees_.front().get();
  } else {
    while (trees_.size() <= preferred || vacant_trees_.empty()) {
      vacant_trees_.reserve(trees_.size());
      vacant_trees_.push_back(
          trees_.emplace_back(std::make_unique<ThreadTree>(paths_, changes_, trees_.size())).get());
    }
    auto vacant = std::ranges::find(vacant_trees_, trees_[preferred].get());
    if (vacant == vacant_trees_.end()) --vacant;
    this_tree = *vacant;
    vacant_trees_.erase(vacant);
  }
  ::pthread_setspecific(thread_end_, this_tree);
  return *this_tree;
}

void Process::release_tree(void* tree) {
  if (is_forked_) return;
  auto* ended = static_cast<ThreadTree*>(tree);
  ended->vacate();
  this_tree = nullptr;
  Process& process = get();
  const Locking locking;
  const std::scoped_lock lock(process.mutex_);
  if (ended != process.trees_.front().get()) process.vacant_trees_.push_back(ended);
}

void Process::note_mismatch(const std::string& fault) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (caveats_.mismatched_ends++ == 0) caveats_.first_mismatch = fault;
  if (!std::exchange(warned_of_mismatch_, true)) {
    warn(fault + "; measuring goes on, and further mismatches are only counted");
  }
}

void Process::note_omission(std::string_view source, std::string_view what, double amount) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  caveats_[source].omissions[std::string(what)] += amount;
}

void Process::add_to_running(auto add) noexcept {
  for (Recording* recording : running_) {
    try {
      add(*recording);
    } catch (const std::bad_alloc&) {
      recording->is_spoiled = true;
    }
  }
}

void Process::share_out(double amount, model::MetricId metric, const std::vector<PathId>& paths) {
  const std::scoped_lock lock(mutex_);
  for (const PathId path : paths)
    metered_[{path, metric}] += amount / static_cast<double>(paths.size());
}

model::MetricId Process::metric(const model::Metric& description) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  return metrics_.add(description);
}

model::Metrics Process::metrics() const {
  const std::scoped_lock lock(mutex_);
  return metrics_;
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

void Process::publish_needs() {
  model::Features needs = 0;
  for (const Recording* recording : running_) needs |= recording->needs;
  active.running.set(needs);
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

void Process::stop(Recording& recording, bool at_exit) {
  const std::scoped_lock lock(mutex_);
  try {
    take_delta(at_exit);
  } catch (const std::bad_alloc&) {
    recording.is_spoiled = true;
  }
  running_.erase(&recording);
  publish_needs();
}

void Process::update() {
  const std::scoped_lock lock(mutex_);
  take_delta(false);
}

std::vector<OpenLoop> Process::open_loops() {
  std::vector<OpenLoop> loops;
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  for (const auto& tree : trees_) tree->iterations.list_open_loops(loops);
  return loops;
}

Trace Process::trace_of(const Recording& recording, bool with_gpu) {
  Trace trace;
  const std::scoped_lock lock(mutex_);
  trace.spans = recording.spans;
  for (const auto& tree : trees_) {
    const std::size_t number = trace.logs.size();
    trace.header.tracks.push_back(
        {number == 0 ? "main thread" : "thread " + std::to_string(number)});
    trace.logs.push_back(tree->stack.log().copy());
  }
  if (with_gpu) gpu_tracks_.copy_into(trace);
  for (PathId path = 0, count = static_cast<PathId>(paths_.size()); path < count; ++path)
    trace.path_frames.push_back(trace.header.frames.intern(paths_.frame(path)));
  return trace;
}

void Process::trace_gpu_work(const GpuSlice& slice) {
  // Records come in bursts, and one reading of the clocks for each keeps neighbours in order.
  thread_local struct {
    Ticks ticks = 0;
    std::int64_t ns = 0;
    double ns_per_tick = 1;
  } reading;
  if (slice.end_ns > reading.ns) {
    reading.ns_per_tick = Clock::ns_per_tick();
    reading.ns =
        std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    reading.ticks = Clock::now();
  }
  const auto ticks = [&](std::int64_t ns) {
    return reading.ticks +
           static_cast<Ticks>(static_cast<double>(ns - reading.ns) / reading.ns_per_tick);
  };
  gpu_tracks_.add(slice, ticks(slice.begin_ns), ticks(slice.end_ns));
}

void Process::set_in_use(std::size_t memory, std::uint64_t bytes, std::uint64_t peak) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  peak = std::max(peak, bytes);
  active.in_use[memory].set(bytes);
  peaks_[memory] = std::max(peaks_[memory], peak);
  for (const auto& tree : trees_) {
    Node* const top = tree->stack.top();
    if (top == nullptr) continue;
    top->peaks[memory].raise_to(peak);
    tree->nodes.note_changed(*top);
  }
}

void Process::announce(std::string_view source, std::string_view problem) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (std::string& known = announcements_[source]; known.empty()) known = problem;
}

std::map<std::string_view, std::string> Process::announcements() const {
  const std::scoped_lock lock(mutex_);
  return announcements_;
}

void Process::set_metadata(const std::string& key, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  metadata_[key] = value;
}

model::Metadata Process::metadata() const {
  const std::scoped_lock lock(mutex_);
  return metadata_;
}

}  // namespace sonde::core
