// One path on one thread. The node's owner is the thread that holds its tree; the reader is
// whichever thread takes a delta, under the lock of the NodeStore.
#pragma once

#include <forward_list>

#include "core/totals.hpp"

namespace sonde::core {

/// One thread adds, and another may take. A value that comes during a take() may be missed.
class RangeCounter {
 public:
  void add(std::uint64_t value) {
    if (value < least_.get()) least_.set(value);
    if (value > most_.get()) most_.set(value);
  }
  model::Range take();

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
  model::Amounts take();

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
  [[nodiscard]] std::uint64_t sum() const;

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
  void cut(std::uint64_t count, Ticks ticks);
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
    for (std::size_t memory = 0; memory < peaks.size(); ++memory) {
      peaks[memory].raise_to(active.in_use[memory].get());
    }
  }
  /// For the reader: fills in the details since the last call. `ticks` is the node's whole time.
  void take_details(Ticks ticks, Details& details);
};

static_assert(sizeof(Node) <= 160, "what few nodes need belongs in Extras or Loop");

}  // namespace sonde::core
