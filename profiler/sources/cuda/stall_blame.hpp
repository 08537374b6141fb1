// Turns the samples of a function's instructions into those of its source lines. A sample tells
// where a warp stands, which is seldom the instruction that it is waiting for.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "sources/cuda/sass.hpp"

namespace sonde::cuda {

namespace inside = model::inside;
using Stalls = std::array<double, inside::stall_count>;

struct SampledCode {
  std::span<const Instruction> code;
  unsigned major = 0;          ///< of the compute capability that it was built for
  std::vector<Stalls> stalls;  ///< by instruction, as sampled
  /// The compiler's own subroutines, which have no lines: the first instruction, and one past.
  std::vector<std::pair<std::size_t, std::size_t>> routines{};
  std::function<inside::Line(std::size_t)> line_of{};
};

class StallBlame {
 public:
  explicit StallBlame(const SampledCode& function)
      : function_(function), code_(function.code), blamed_(code_.size()) {
    for (const Instruction& one : code_) operations_.push_back(one.operation(function.major));
    // A warp that issues is seen at the next address.
    for (std::size_t at = 0; at < code_.size(); ++at)
      blamed_[at - (at > 0 ? 1 : 0)].stalls[inside::selected] += sampled(at, inside::selected);
    for (std::size_t at = 0; at < code_.size(); ++at) {
      blamed_[at].bytes = issued(at) * code_[at].bytes();
      blame_stalls(at);
    }
    for (std::size_t at = 0; at < code_.size(); ++at) refine_operation(at);
    charge_routines_to_calls();
  }

  void add_to(inside::Kernel& kernel) const {
    std::vector<inside::Line> checks;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (blamed_[at].total() > 0) {
        kernel.samples[{function_.line_of(at), operations_[at]}] += blamed_[at];
      } else if (operations_[at] == Operation::check) {
        checks.push_back(function_.line_of(at));
      }
    }
    // A call that is never made still shows what its line is doing.
    for (const inside::Line& line : checks) {
      const auto next = kernel.samples.lower_bound({line, {}});
      if (next != kernel.samples.end() && next->first.first == line)
        kernel.samples[{line, Operation::check}];
    }
  }

 private:
  /// How far back a cause is looked for.
  static constexpr std::size_t reach = 512;

  [[nodiscard]] double sampled(std::size_t at, inside::Stall stall) const {
    return function_.stalls[at][stall];
  }
  [[nodiscard]] double issued(std::size_t at) const { return blamed_[at].issued(); }
  [[nodiscard]] bool goes_to_memory(std::size_t at) const {
    using enum Operation;
    const Operation what = operations_[at];
    return what == load || what == store || what == atomic || what == local || what == poll;
  }

  /// The nearest instructions before `at` that pass the test, or else the last ones of its loop.
  /// The search ends at one for which `is_past` holds.
  [[nodiscard]] std::vector<std::size_t> causes(std::size_t at, auto test, auto is_past) const {
    std::vector<std::size_t> found;
    const auto search = [&](std::size_t from, std::size_t to) {
      for (std::size_t before = from; before-- > to;) {
        if (test(before)) found.push_back(before);
        if (!found.empty() && is_past(before)) return;
      }
    };
    search(at, at - std::min(at, reach));
    if (found.empty()) search(std::min(at + reach, code_.size()), at);
    return found;
  }

  /// Several loads may share a scoreboard, and then share the blame.
  [[nodiscard]] std::vector<std::size_t> awaited(std::size_t at, bool is_long) const {
    const std::uint32_t boards = code_[at].awaits();
    if (boards == 0) return {};
    return causes(
        at,
        [&](auto one) {
          return (code_[one].holds() & boards) != 0 && goes_to_memory(one) == is_long;
        },
        [&](auto one) { return (code_[one].awaits() & boards) != 0; });
  }

  [[nodiscard]] std::vector<std::size_t> last_of(std::size_t at, auto... operations) const {
    return causes(
        at, [&](auto one) { return ((operations_[one] == operations) || ...); },
        [](auto /*one*/) { return true; });
  }

  void blame_stalls(std::size_t at) {
    using namespace inside;
    for (std::size_t index = not_selected; index < stall_count; ++index) {
      const auto stall = static_cast<Stall>(index);
      const double samples = sampled(at, stall);
      if (samples == 0) continue;
      std::vector<std::size_t> guilty;
      if (stall == long_scoreboard || stall == short_scoreboard)
        guilty = awaited(at, stall == long_scoreboard);
      if (stall == barrier) guilty = last_of(at, Operation::barrier);
      if (stall == drain) guilty = last_of(at, Operation::store, Operation::atomic);
      if (guilty.empty()) guilty = {at};
      for (const std::size_t one : guilty)
        blamed_[one].stalls[stall] += samples / static_cast<double>(guilty.size());
      // A load that was under way during the last wait costs no round trip of its own.
      if (stall == long_scoreboard && guilty[0] >= last_wait_) {
        blamed_[guilty[0]].round_trips += usual_issues(at);
        last_wait_ = at;
      }
    }
  }

  /// Of the instructions from `at` to the next branch, which all run equally often.
  [[nodiscard]] double usual_issues(std::size_t at) const {
    constexpr std::size_t enough = 16;
    double sum = 0;
    std::size_t count = 0;
    while (at + count < code_.size() && count < enough) {
      sum += issued(at + count);
      if (code_[at + count++].may_leave()) break;
    }
    return count > 0 ? sum / static_cast<double>(count) : 0;
  }

  /// If each side of an if-else runs about as often as the test, warps go through both.
  [[nodiscard]] bool splits_warps(std::size_t at) const {
    if (code_[at].is_indirect_branch()) return true;
    const std::int64_t skipped = code_[at].jump(function_.major);
    if (!code_[at].is_branch() || !code_[at].is_conditional() || skipped <= 0) return false;
    const std::size_t other = at + 1 + static_cast<std::size_t>(skipped);
    if (other >= code_.size() || !code_[other - 1].may_leave() || code_[other - 1].is_conditional())
      return false;
    return std::min(usual_issues(at + 1), usual_issues(other)) > 0.6 * issued(at);
  }

  [[nodiscard]] bool has_steady_operand(std::size_t at) const {
    const auto operand = code_[at].operand_register();
    if (!operand) return true;
    bool has_writer = false;
    for (std::size_t one = at - std::min(at, reach); one < std::min(at + reach, code_.size());
         ++one) {
      if (!writes(one, *operand)) continue;
      if (6 * issued(one) >= issued(at)) return false;
      has_writer = true;
    }
    // With few samples, a writer may have been missed.
    return has_writer && issued(at) >= 12;
  }

  [[nodiscard]] bool writes(std::size_t at, std::uint32_t number) const {
    const Instruction& one = code_[at];
    const bool is_control = one.opcode() >= 0x140 && one.opcode() < 0x160;
    const bool has_pair = operations_[at] == Operation::fp64 ||
                          operations_[at] == Operation::precision ||
                          operations_[at] == Operation::rounding;
    const std::uint32_t registers = std::max(has_pair ? 2U : 1U, one.bytes() / 4);
    return !is_control && number >= one.target_register() &&
           number < one.target_register() + registers;
  }

  void refine_operation(std::size_t at) {
    Operation& what = operations_[at];
    if (code_[at].is_call() && !function_.routines.empty()) what = Operation::check;
    if (issued(at) == 0) return;
    if (what == Operation::special && has_steady_operand(at)) what = Operation::reciprocal;
    if (splits_warps(at)) what = Operation::split;
  }

  /// The calls share the routines' samples by how often each is made.
  void charge_routines_to_calls() {
    inside::Samples inner;
    for (const auto& [first, end] : function_.routines) {
      for (std::size_t at = first; at < std::min(end, code_.size()); ++at) {
        inner += std::exchange(blamed_[at], {});
        operations_[at] = Operation::other;
      }
    }
    double calls = 0;
    for (std::size_t at = 0; at < code_.size(); ++at) calls += code_[at].is_call() ? issued(at) : 0;
    for (std::size_t at = 0; at < code_.size() && inner.total() > 0; ++at) {
      if (!code_[at].is_call() || issued(at) == 0) continue;
      const double share = issued(at) / calls;
      operations_[at] = Operation::routine;
      for (std::size_t stall = 0; stall < inside::stall_count; ++stall)
        blamed_[at].stalls[stall] += share * inner.stalls[stall];
    }
  }

  const SampledCode& function_;
  std::span<const Instruction> code_;
  std::vector<Operation> operations_;
  std::vector<inside::Samples> blamed_;
  std::size_t last_wait_ = 0;  ///< for memory, of those that count as a round trip
};

}  // namespace sonde::cuda
