// Which loop an iteration belongs to. A thread that has no loop open may be helping with another
// thread's, and then adds to that thread's node, so that the loop has one count and one time
// series.
#pragma once

#include <unordered_set>

#include "core/stack_search.hpp"

namespace sonde::core {

struct OpenLoop {
  NodeStore* store = nullptr;
  Node* node = nullptr;
};

/// Only the thread that holds the stack may call a function, except where the function says
/// otherwise.
class IterationCounter {
 public:
  IterationCounter(const CallStack& stack, StackSearch& search, NodeStore& nodes)
      : stack_(stack), search_(search), nodes_(nodes) {}

  /// For a loop on this thread, or else for the loop of another thread that it is helping with.
  void count(LoopTag tag) noexcept {
    Node* node = search_.innermost_loop();
    if (node == nullptr || (tag != no_tag && !node->has_tag(tag)) || node->loop->shared != nullptr)
      return count_slowly(node, tag);
    if ((active.running.get() & model::feature::loop_blocks) != 0)
      cut_block_if_due({&nodes_, node});
    node->loop->iterations.add(1);
    nodes_.note_changed(*node);
  }

  /// This thread is about to enter a loop's path for the first time.
  void note_own_loop(std::string_view name);
  /// Appends this thread's open loops, the innermost first. Any thread may call this.
  void list_open_loops(std::vector<OpenLoop>& loops) const;
  void stop_helping() { help_ = {}; }

 private:
  /// Where this thread's outermost regions hang.
  [[nodiscard]] PathId anchor() const;
  /// `node` is the innermost loop on this thread, if any.
  void count_slowly(Node* node, LoopTag tag) noexcept;
  [[nodiscard]] bool is_still_helping(LoopTag tag) const;
  void choose_loop(LoopTag tag);
  /// The loop may be another thread's.
  void add(OpenLoop open, std::uint64_t count);
  /// The loop may be another thread's.
  static void cut_block_if_due(OpenLoop open) noexcept;

  /// How many nodes of loops there are on other threads than the main one, or in OpenMP teams. Any
  /// thread adds to it.
  alignas(64) static inline std::atomic<std::uint64_t> side_loops_{0};

  const CallStack& stack_;
  StackSearch& search_;
  NodeStore& nodes_;

  /// The loop that this thread last marked an iteration of without having it open, and what the
  /// choice depended on.
  struct Help {
    LoopTag tag = no_tag;
    PathId anchor = root_path;
    std::uint64_t side_loops = 0;
    OpenLoop loop{};
    std::uint64_t visits = 0;
    std::string_view rival{};   ///< the name of another loop that the marks may be for
    std::uint64_t doubted = 0;  ///< iterations that were not counted because of the rival
  };
  Help help_;
  std::unordered_set<std::string_view>
      own_loops_;            ///< the names of all loops that this thread has had
  Relaxed<bool> has_loops_;  ///< whether `own_loops_` has any; any thread reads it
};

}  // namespace sonde::core
