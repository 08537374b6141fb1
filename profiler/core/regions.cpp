// The public API's entry points for regions.
#include <sonde/sonde.h>

#include "core/process.hpp"

int sonde_detail_measuring = 0;

/// The regions open on this thread that no tree knows of, having begun before measuring did.
__thread int64_t sonde_detail_unmeasured __attribute__((tls_model("initial-exec"))) = 0;

using namespace sonde::core;

namespace {

/// The regions open on this thread that there was no memory for.
constinit thread_local std::uint64_t failed_begins __attribute__((tls_model("initial-exec"))) = 0;

[[gnu::cold, gnu::noinline]] void count_first_iteration(LoopTag tag) noexcept try {
  own_tree().iterations.count(tag);
} catch (const std::exception&) {
  count_loss(Loss::figures);
}

[[gnu::always_inline]] inline void count_iteration(LoopTag tag) {
  if (this_tree == nullptr) return count_first_iteration(tag);
  this_tree->iterations.count(tag);
}

}  // namespace

void sonde::core::note_failed_begin(bool has_named_end) noexcept {
  count_loss(Loss::visits);
  if (has_named_end) ++failed_begins;
}

void sonde::core::end_out_of_turn(std::string_view name, Ticks now) noexcept try {
  if (Process::is_forked_child()) return;
  const Node* top = this_tree != nullptr ? this_tree->stack.top() : nullptr;
  if (failed_begins > 0 && (top == nullptr || !top->is_folded)) return void(--failed_begins);
  if (const auto fault = own_tree().recovery.end(name, now)) Process::get().note_mismatch(*fault);
} catch (const std::exception&) {
  count_loss(Loss::figures);
}

void sonde_detail_begin(const char* name, size_t length) {
  begin_row(FrameKind::region, {name, length}, true);
}

void sonde_detail_begin_loop(const char* name, size_t length) {
  begin_row(FrameKind::loop, {name, length}, true);
}

void sonde_detail_end(const char* name, size_t length) {
  const Ticks now = Clock::now();
  ThreadTree* const own = this_tree;
  Node* const top = own != nullptr ? own->stack.top() : nullptr;
  if (top != nullptr && CallStack::same_name(top->name, {name, length})) [[likely]] {
    own->stack.leave(*top, now);
  } else if (sonde_detail_unmeasured > 0 && top == nullptr) {
    --sonde_detail_unmeasured;
  } else {
    end_out_of_turn({name, length}, now);
  }
}

void* sonde_detail_begin_scope(const char* name, size_t length, int is_loop) {
  return begin_row(is_loop != 0 ? RowType(FrameKind::loop) : RowType(FrameKind::region),
                   {name, length});
}

void sonde_detail_end_scope(void* scope) { end_row(static_cast<Node*>(scope)); }

void sonde_detail_iteration(void) { count_iteration(no_tag); }

void sonde_detail_iteration_of(uint64_t tag) { count_iteration(tag); }

void sonde_detail_tag_loop(void* scope, uint64_t tag) {
  if (Loop* loop = static_cast<Node*>(scope)->loop) loop->tag.set(tag);
}

void sonde_add_work(double bytes, double flops, sonde_precision precision) try {
  Node* row = sonde_detail_on() != 0 && this_tree != nullptr ? this_tree->stack.top() : nullptr;
  if (row == nullptr) return;
  constexpr double absurd = 1e50;
  const sonde::model::MetricId fp32 = "fp32_flops";
  if (bytes > 0 && bytes < absurd) this_tree->nodes.add(*row, "bytes", bytes);
  if (flops > 0 && flops < absurd)
    this_tree->nodes.add(*row, precision == SONDE_FP32 ? fp32 : "fp64_flops", flops);
} catch (const std::exception&) {
  count_loss(Loss::figures);
}

sonde_path sonde_current_path(void) try {
  return sonde_detail_on() != 0 ? own_tree().stack.current_path() : root_path;
} catch (const std::exception&) {
  return root_path;
}

void sonde_set_thread_parent(sonde_path parent) try {
  if (sonde_detail_on() == 0) return;
  const bool is_known = parent < Process::get().paths().size();
  own_tree().stack.set_parent(is_known ? parent : CallStack::automatic_parent);
} catch (const std::exception&) {
  return;
}
