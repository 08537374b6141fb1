// One path on one thread. The node's owner is the thread that holds its tree; the reader is
// whichever thread takes a delta, under the lock of the NodeStore.
#pragma once

#include <forward_list>
#include <unordered_map>
#include <utility>

#include "core/active_features.hpp"
#include "core/paths.hpp"

namespace sonde::core {

/// What every path of a thread has, in one delta or summed up for a recording.
struct Totals {
  PathId path = root_path;
  bool is_open = false;  ///< its time goes on with the clock, until a delta says otherwise
  bool left_open = false;
  Ticks ticks = 0;  ///< in a delta: beyond what the clock has given to an open path, so of any sign
  std::uint64_t visits = 0;
  model::Range visit_ticks{};

  bool operator==(const Totals&) const = default;
};

/// What few paths have.
struct Details {
  std::uint64_t iterations = 0;
  Peaks peaks{};
  std::map<model::MetricId, model::Amounts> amounts;
  std::map<model::MetricId, double> sums;
  std::vector<model::Block> blocks;  ///< timed in ticks

  bool operator==(const Details&) const = default;
};

/// Appends a block. If that makes too many, it joins them in pairs and returns true.
inline bool append_block(std::vector<model::Block>& blocks, model::Block block) {
  constexpr std::size_t most = 4096;
  blocks.push_back(block);
  if (blocks.size() < most) return false;
  for (std::size_t pair = 0; pair < most / 2; ++pair) {
    const model::Block first = blocks[2 * pair];
    const model::Block second = blocks[2 * pair + 1];
    blocks[pair] = {first.iterations + second.iterations, first.ns + second.ns};
  }
  blocks.resize(most / 2);
  return true;
}

template <class T>
T since(T& seen, T total) {
  return total - std::exchange(seen, total);
}

/// One thread adds, and another may take. A value that comes during a take() may be missed.
class RangeCounter {
 public:
  void add(std::uint64_t value) {
    if (value < least_.get()) least_.set(value);
    if (value > most_.get()) most_.set(value);
  }

  model::Range take() {
    const model::Range range{least_.get(), most_.get()};
    least_.set(model::Range{}.least);
    most_.set(0);
    return range;
  }

 private:
  Relaxed<std::uint64_t> least_{model::Range{}.least};
  Relaxed<std::uint64_t> most_;
};

/// One thread adds, and another may take.
class AmountCounter {
 public:
  void add(std::uint64_t bytes) {
    count_.add(1);
    bytes_.add(bytes);
    sizes_.add(bytes);
  }
  /// What has been added since the last take().
  model::Amounts take() {
    return {since(taken_count_, count_.get()), since(taken_bytes_, bytes_.get()), sizes_.take()};
  }

 private:
  Relaxed<std::uint64_t> count_;
  Relaxed<std::uint64_t> bytes_;
  RangeCounter sizes_;
  std::uint64_t taken_count_ = 0;
  std::uint64_t taken_bytes_ = 0;
};

/// A count that many threads add to, each mostly in a cache line of its own.
class SharedCount {
 public:
  void add(unsigned thread, std::uint64_t amount) {
    shards_[thread % shards_.size()].count.fetch_add(amount, std::memory_order_relaxed);
  }

  [[nodiscard]] std::uint64_t sum() const {
    std::uint64_t total = 0;
    for (const Shard& shard : shards_) total += shard.count.load(std::memory_order_relaxed);
    return total;
  }

 private:
  struct alignas(64) Shard {
    std::atomic<std::uint64_t> count{0};
  };
  std::array<Shard, 64> shards_;
};

/// Tells which loop the mark of an iteration is for: the address of its node, or a number that the
/// program has given to the node.
using LoopTag = std::uint64_t;
constexpr LoopTag no_tag = 0;

/// What the nodes of loops have, and folded nodes, which may stand for loops.
struct Loop {
  Relaxed<LoopTag> tag;               ///< the owner sets it, and any thread reads it
  Relaxed<std::uint64_t> iterations;  ///< the owner adds, and any thread reads
  /// Takes the iterations once another thread has marked one. Set under the store's lock.
  std::atomic<SharedCount*> shared{nullptr};
  std::uint64_t taken_iterations = 0;  ///< the reader's

  // The time series. Any thread writes these members under the store's lock, and may read the
  // Relaxed ones without it.
  Relaxed<bool> has_series;
  Relaxed<unsigned> doublings;            ///< of the length of a block
  Relaxed<std::uint64_t> cut_iterations;  ///< the loop's total where its last block ended
  Relaxed<Ticks> cut_ticks;               ///< the loop's time where its last block ended
  std::vector<model::Block> blocks;       ///< since the last delta

  /// Any thread may call this.
  [[nodiscard]] std::uint64_t all_iterations() const {
    const SharedCount* count = shared;
    return iterations.get() + (count != nullptr ? count->sum() : 0);
  }

  /// Ends a block at these totals of the loop. Call it under the store's lock.
  void cut(std::uint64_t count, Ticks ticks) {
    ticks = std::max(ticks, cut_ticks.get());
    count = std::max(count, cut_iterations.get());
    const model::Block block{count - cut_iterations.get(),
                             static_cast<std::uint64_t>(ticks - cut_ticks.get())};
    if (block != model::Block{} && append_block(blocks, block)) doublings.add(1);
    cut_iterations.set(count);
    cut_ticks.set(ticks);
  }
};

/// What few nodes need. The owner adds, and the reader takes.
struct Extras {
  struct Sum {
    model::MetricId metric;
    Relaxed<double> total{};
    double taken = 0;  ///< the reader's
  };

  std::array<AmountCounter, model::amount_metrics.size()> amounts;
  std::forward_list<Sum> sums;  ///< the owner inserts under the store's lock
};

struct Node {
  // Constant once the node is in its store, so any thread may read them.
  std::string_view name;
  Loop* loop = nullptr;
  PathId path = root_path;
  PathId parent = root_path;
  RowType type = FrameKind::region;
  bool is_folded = false;

  Relaxed<bool> left_open;  ///< any thread sets it, and the reader takes it

  // The owner's alone.
  bool is_in_nvtx = false;
  PathId asked_parent = root_path;  ///< at the last lookup; `parent`, unless the node is outermost
  Node* likely_child = nullptr;
  Node* likely_next = nullptr;
  Ticks start = 0;

  // The owner writes these members, and any thread may read them.
  Relaxed<Node*> below;  ///< on the stack, while open
  /// The time spent here, less `start` while open (and so negative). One word, so that a reader
  /// can never count a visit twice or not at all.
  Relaxed<Ticks> ticks_minus_start;
  Relaxed<std::uint64_t> visits;
  RangeCounter visit_ticks;
  std::atomic<Extras*> extras{nullptr};

  std::atomic<Node*> next_changed{nullptr};     ///< any thread, through a ChangedList
  std::array<Relaxed<std::uint64_t>, 2> peaks;  ///< any thread raises them; the reader takes them

  // The reader's: the counters at the node's last delta.
  Ticks taken_ticks_minus_start = 0;
  std::uint64_t taken_visits = 0;

  // Any thread may call the functions, except for take_details().
  [[nodiscard]] Step step() const { return {parent, type, name}; }
  [[nodiscard]] bool is_open() const { return ticks_minus_start.get() < 0; }
  /// Only for a node that has a `loop`.
  [[nodiscard]] bool has_tag(LoopTag wanted) const {
    return wanted == loop->tag.get() || wanted == reinterpret_cast<std::uintptr_t>(this);
  }
  void note_memory_in_use() {
    for (std::size_t memory = 0; memory < peaks.size(); ++memory)
      peaks[memory].raise_to(active.in_use[memory].get());
  }

  /// For the reader: fills in the details since the last call. `ticks` is the node's whole time.
  void take_details(Ticks ticks, Details& details) {
    for (std::size_t memory = 0; memory < peaks.size(); ++memory) {
      if (peaks[memory].get() != 0) details.peaks[memory] = peaks[memory].take();
    }
    if (loop != nullptr) details.iterations = since(loop->taken_iterations, loop->all_iterations());
    if (type.kind == FrameKind::loop && loop->has_series.get()) {
      loop->cut(loop->taken_iterations, ticks);
      details.blocks = std::exchange(loop->blocks, {});
    }
    Extras* const rare = extras;
    if (rare == nullptr) return;
    for (std::size_t index = 0; index < rare->amounts.size(); ++index) {
      const model::Amounts amounts = rare->amounts[index].take();
      if (amounts != model::Amounts{}) details.amounts[model::MetricId::of_amount(index)] = amounts;
    }
    for (Extras::Sum& sum : rare->sums) {
      if (const double more = since(sum.taken, sum.total.get()); more != 0)
        details.sums[sum.metric] = more;
    }
  }
};

static_assert(sizeof(Node) <= 160, "what few nodes need belongs in Extras or Loop");

}  // namespace sonde::core
