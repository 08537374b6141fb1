// One path on one thread: counters that its thread adds to and that any thread may take a delta of.
#pragma once

#include <memory>

#include "core/active_features.hpp"
#include "core/paths.hpp"

namespace sonde::core {

/// What happened on one path of one tree over some time.
struct Usage {
  PathId path = root_path;
  Ticks ticks = 0;
  std::uint64_t visits = 0;
  std::uint64_t iterations = 0;
  model::Range visit_ticks;
  bool left_open = false;
  model::Peaks peaks{};
  std::map<model::Use, model::Amounts> uses;
  model::Tallies tallies;
  std::vector<model::Block> blocks;  ///< timed in ticks

  /// Adds what has happened on the same path since.
  void add(const Usage& fresh);
};

/// A value that comes at the very moment of a take() may be missed.
class RangeMeter {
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

class Meter {
 public:
  void add(std::uint64_t bytes) {
    count_.add(1);
    bytes_.add(bytes);
    sizes_.add(bytes);
  }
  /// What has been added since the last time.
  model::Amounts take();

 private:
  Relaxed<std::uint64_t> count_;
  Relaxed<std::uint64_t> bytes_;
  RangeMeter sizes_;
  std::uint64_t taken_count_ = 0;
  std::uint64_t taken_bytes_ = 0;
};

/// Appends a block. If that makes too many, it joins them in pairs and returns true.
bool append_block(std::vector<model::Block>& blocks, model::Block block);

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

/// What few nodes need.
struct Extras {
  std::array<Meter, model::use_count> meters;
  std::array<Relaxed<double>, model::tally_count> tallies;
  std::array<double, model::tally_count> taken_sums{};

  // A loop's totals where its last block ended, and the blocks since the last delta.
  Relaxed<std::uint64_t> cut_iterations;
  Relaxed<Ticks> cut_ticks;
  std::vector<model::Block> blocks;
  Relaxed<unsigned> doublings;  ///< of the length of a block

  std::atomic<SharedCount*> shared_iterations{nullptr};  ///< once another thread has marked one

  void cut(std::uint64_t iterations, Ticks ticks);
};

struct Node {
  Step step;  ///< for an outermost region, the parent is the one last asked for
  PathId path = root_path;
  PathId parent = root_path;
  Node* likely_child = nullptr;
  Node* likely_next = nullptr;
  Relaxed<Node*> below;  ///< on the stack, while open
  Ticks start = 0;
  std::uint64_t inner = 0;  ///< of a folded row: the regions open inside it, which have no rows

  /// The time spent here, less `start` while open (and so negative). One word, so that a reader
  /// can never count a visit twice or not at all.
  Relaxed<Ticks> ticks_minus_start;
  Relaxed<std::uint64_t> visits;
  Relaxed<std::uint64_t> iterations;
  RangeMeter visit_ticks;
  Relaxed<bool> left_open;
  bool is_in_nvtx = false;
  bool is_folded = false;
  std::array<Relaxed<std::uint64_t>, 2> peaks;
  std::atomic<Extras*> extras{nullptr};  ///< set, and its blocks changed, under the tree's lock
  Relaxed<LoopTag> tag;

  struct {
    Ticks ticks = 0;
    std::uint64_t visits = 0;
    std::uint64_t iterations = 0;
  } taken;

  // Any thread may call these four.
  [[nodiscard]] bool is_open() const { return ticks_minus_start.get() < 0; }
  [[nodiscard]] bool has_tag(LoopTag wanted) const {
    return wanted == tag.get() || wanted == reinterpret_cast<std::uintptr_t>(this);
  }
  [[nodiscard]] SharedCount* shared_iterations() const {
    const Extras* more = extras;
    return more != nullptr ? more->shared_iterations.load() : nullptr;
  }
  [[nodiscard]] std::uint64_t all_iterations() const {
    const SharedCount* shared = shared_iterations();
    return iterations.get() + (shared != nullptr ? shared->sum() : 0);
  }

  void note_memory_in_use() {
    for (std::size_t memory = 0; memory < peaks.size(); ++memory) {
      peaks[memory].raise_to(active.in_use[memory].get());
    }
  }

  /// What has happened since the last delta. If open, it counts up to `now`; `is_last` then marks
  /// it as left so.
  Usage take_delta(Ticks now, bool is_last);
};

}  // namespace sonde::core
