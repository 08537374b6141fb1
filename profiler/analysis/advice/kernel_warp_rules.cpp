// The rules about a kernel's arithmetic, and about how its warps share the multiprocessors.
#include <fmt/core.h>

#include <cmath>

#include "analysis/advice/kernel_rules.hpp"

namespace sonde::analysis {
namespace {

using enum Operation;
using inside::Samples;
namespace launch = model::launch;

/// The arithmetic of one line.
struct Arithmetic {
  std::map<Operation, Samples> by_operation;
  Samples all;

  [[nodiscard]] double issued(Operation operation) const {
    return by_operation.contains(operation) ? by_operation.at(operation).issued() : 0;
  }
  /// The calls of special functions that even a fast version needs.
  [[nodiscard]] double functions() const {
    return issued(special) + issued(reciprocal) > 0 ? issued(special) : issued(rounding);
  }

  /// An exact division, root, power or sine is a long sequence around one such call. fp64 has no
  /// fast versions, so there only needless work counts.
  [[nodiscard]] bool is_costly() const {
    if (issued(routine) > 0.3 * all.issued()) return true;
    const double calls = functions() + issued(reciprocal);
    if (calls == 0 || all.issued() > 120 * calls) return false;
    if (issued(fp64) > 0.2 * all.issued()) return issued(reciprocal) > issued(special);
    return by_operation.contains(check) ||
           (all.issued() > 12 * calls && issued(other) > 0.3 * all.issued());
  }
};

std::map<inside::Line, Arithmetic> arithmetic_by_line(const KernelLoad& use) {
  std::map<inside::Line, Arithmetic> lines;
  for (const auto& [spot, samples] : use.kernel.samples) {
    if (spot.second >= load) continue;
    lines[spot.first].by_operation[spot.second] = samples;
    lines[spot.first].all += samples;
  }
  return lines;
}

double threads_in_block(const Kernel& kernel) {
  return most(kernel, launch::block_x) * most(kernel, launch::block_y) *
         most(kernel, launch::block_z);
}

double blocks_in_grid(const Kernel& kernel) {
  return most(kernel, launch::grid_x) * most(kernel, launch::grid_y) * most(kernel, launch::grid_z);
}

std::pair<std::string, const char*> limit_of_occupancy(const Kernel& kernel) {
  const auto has = [&](std::string_view limit) {
    return std::ranges::count(kernel.limits, limit) > 0;
  };
  if (has("shared_memory")) {
    return {fmt::format("each takes {:.0f} bytes of shared memory",
                        most(kernel, launch::static_shared) + most(kernel, launch::dynamic_shared)),
            "Use less shared memory in a block, or give a block more threads for the same amount."};
  }
  if (has("registers")) {
    return {
        fmt::format("each thread takes {:.0f} registers", most(kernel, launch::registers)),
        "Keep fewer values alive in a thread, or ask for more blocks with __launch_bounds__, as "
        "long as nothing spills."};
  }
  return {fmt::format("each has only {:.0f} threads", threads_in_block(kernel)),
          "Give a block 128 threads or more."};
}

}  // namespace

std::optional<Cure> double_precision(const Kernel& /*kernel*/, const KernelLoad& use) {
  const Samples conversions = use.of(precision);
  const Samples doubles = use.of(fp64);
  const Samples loads = use.of(load);
  const bool has_fp32_data =
      loads.bytes < 6 * loads.issued() || conversions.issued() > 0.1 * doubles.issued();
  if (conversions.issued() == 0 || doubles.issued() == 0 || !has_fp32_data) return {};
  // A function such as exp takes about three times the instructions in fp64.
  Samples needless = conversions;
  for (const auto& [line, math] : arithmetic_by_line(use)) {
    if (math.issued(fp64) > 0 &&
        math.issued(other) + math.issued(routine) > 0.25 * math.all.issued())
      needless.stalls[inside::selected] += 0.6 * (math.all.issued() - math.issued(precision));
  }
  Demand after = use.demand;
  remove(needless, use, after);
  after.latency = std::max(after.latency - use.latency_of(doubles) / 2, 0.0);
  after.busy[fp64_pipe] = 0;
  after.busy[special_pipe] =
      std::max(after.busy[special_pipe] - 2 * use.per_cycle(conversions.issued()), 0.0);
  return Cure{
      "double-precision",
      use.lines({fp64, precision}).at(0).line,
      fmt::format("The data is fp32, but {:.0f}% of the instructions compute in fp64 and {:.0f}% "
                  "convert between the two. Warps spent {:.0f}% of their time on those.",
                  percent(doubles.issued() / use.all.issued()),
                  percent(conversions.issued() / use.all.issued()),
                  percent((doubles.total() + conversions.total()) / use.all.total())),
      "Unless the result needs fp64, write 0.5f for 0.5, call expf and not exp, and declare "
      "the variables as float.",
      after,
      (doubles.total() + conversions.total()) / use.all.total()};
}

std::optional<Cure> costly_math(const Kernel& /*kernel*/, const KernelLoad& use) {
  Arithmetic costly;
  HotLine worst;
  double functions = 0;
  for (const auto& [line, math] : arithmetic_by_line(use)) {
    if (!math.is_costly()) continue;
    if (math.all.total() > worst.samples.total()) worst = {line, math.all};
    for (const auto& [operation, samples] : math.by_operation)
      costly.by_operation[operation] += samples;
    costly.all += math.all;
    functions += math.functions();
  }
  if (costly.all.issued() == 0) return {};
  // A fast version has about three instructions, and a multiplication has one.
  const double left =
      std::max(3 * functions + costly.issued(reciprocal), 0.06 * costly.all.issued());
  const double saved = 1 - left / costly.all.issued();
  Demand after = use.demand;
  remove(costly.all, use, after, saved);
  const double elsewhere = use.of(special).issued() + use.of(rounding).issued() +
                           use.of(precision).issued() - costly.issued(special) -
                           costly.issued(rounding) - costly.issued(precision);
  after.busy[special_pipe] =
      std::min(after.busy[special_pipe], 2 * use.per_cycle(functions + elsewhere));
  after.busy[fp64_pipe] *=
      costly.issued(routine) > 0
          ? after.busy[issue] / use.demand.busy[issue]
          : 1 - saved * costly.issued(fp64) / std::max(use.of(fp64).issued(), 1.0);
  const bool is_steady = costly.issued(reciprocal) > functions;
  return Cure{"costly-math",
              worst.line,
              fmt::format("Divisions or functions such as sqrt, pow and sin make {:.0f}% of the "
                          "instructions, and warps spent {:.0f}% of their time on them.{}",
                          percent(costly.all.issued() / use.all.issued()),
                          percent(share_of(costly.all, use)),
                          is_steady ? " The divisor hardly changes." : ""),
              is_steady
                  ? "Compute the reciprocal once, and multiply by it."
                  : "Multiply in place of pow, and divide integers by constants or with shifts. "
                    "If a few bits may be lost, use __fdividef, rsqrtf, __sinf and __expf, or "
                    "nvcc --use_fast_math.",
              after,
              share_of(costly.all, use)};
}

std::optional<Cure> divergence(const Kernel& kernel, const KernelLoad& use) {
  const std::optional<double> lanes = use.lanes();
  if (!lanes || *lanes > 0.75) return {};
  // If most warps stand at a barrier, a few threads are doing the work of a block.
  if (use.all.stalls[inside::barrier] > 0.5 * use.all.total()) return {};
  Demand after = use.demand;
  for (const Unit unit : {issue, fp32_pipe, fp64_pipe, integer_pipe, special_pipe})
    after.busy[unit] *= *lanes;
  after.latency *= *lanes;
  const std::vector<HotLine> splits = use.lines({split});
  const bool has_split = !splits.empty();
  Cure cure{
      "divergence",
      has_split
          ? std::ranges::max(splits, {}, [](const HotLine& one) { return one.samples.issued(); })
                .line
          : use.lines().at(0).line,
      fmt::format("On average only {:.0f} of a warp's 32 threads take part in an instruction.",
                  32 * *lanes),
      "Give the 32 threads of a warp the same way through branches and loops: choose by "
      "threadIdx.x / 32, or sort the work by its kind or its length.",
      after,
      0};
  if (threads_in_block(kernel) < 24) {
    cure.line = use.kernel.entry;
    cure.evidence += fmt::format(" A block has only {:.0f}.", threads_in_block(kernel));
    cure.change = "Give a block a multiple of 32 threads, such as 128.";
  } else {
    cure.evidence +=
        has_split ? " Warps go both ways at this branch." : " Most of the time is on this line.";
  }
  return cure;
}

std::optional<Cure> low_occupancy(const Kernel& kernel, const KernelLoad& use) {
  const double occupancy = kernel.occupancy.value_or(100) / 100;
  const double blocks = most(kernel, launch::blocks_per_sm);
  // A kernel that keeps a unit half busy with few warps was probably made that way.
  if (occupancy > 0.51 || use.demand.least_time() > 0.55 || use.demand.busy[tensor_pipe] > 0.1 ||
      threads_in_block(kernel) < 24)
    return {};
  const bool has_many_registers = std::ranges::count(kernel.limits, "registers") > 0;
  const double possible =
      std::min(has_many_registers ? std::min(2 * occupancy, 0.5) : 0.9,
               occupancy * blocks_in_grid(kernel) / (blocks * use.device.multiprocessors));
  if (possible < 1.3 * occupancy) return {};
  Demand after = use.demand;
  after.latency *= occupancy / possible;
  const auto [cause, change] = limit_of_occupancy(kernel);
  return Cure{
      "low-occupancy",
      use.kernel.entry,
      fmt::format(
          "A multiprocessor holds only {:.0f} of its {:.0f} warps, in {:.0f} block{}, since {}. "
          "Too few are ready to hide the waits: the busiest unit, {}, works for {:.0f}% of the "
          "time.",
          occupancy * use.device.warps, use.device.warps, blocks, blocks == 1 ? "" : "s", cause,
          units[use.demand.busiest()].name, percent(use.demand.busy[use.demand.busiest()])),
      change,
      after,
      1};
}

std::optional<Cure> barrier_wait(const Kernel& /*kernel*/, const KernelLoad& use) {
  const double waiting = use.all.stalls[inside::barrier] / use.all.total();
  if (waiting < 0.4 || use.of(barrier).total() == 0) return {};
  Demand after = use.demand;
  after.latency *= 1 - waiting;
  return Cure{"barrier-wait",
              use.lines({barrier}).at(0).line,
              fmt::format("Warps spent {:.0f}% of their time at __syncthreads, waiting for the "
                          "slowest of their block.",
                          percent(waiting)),
              "Share the work before the barrier evenly among the warps, use smaller blocks, or do "
              "without the barrier: within a warp, shuffles need none.",
              after,
              waiting};
}

std::optional<Cure> partial_wave(const Kernel& kernel, const KernelLoad& use) {
  const double wave = most(kernel, launch::blocks_per_sm) * use.device.multiprocessors;
  const double blocks = blocks_in_grid(kernel);
  if (wave == 0 || blocks <= use.device.multiprocessors || kernel.mean_ns < 30'000.0) return {};
  const double rest = std::fmod(blocks, wave > blocks ? use.device.multiprocessors : wave);
  const double waves = std::ceil(blocks / std::min(wave, blocks - rest));
  if (rest == 0 || waves > 8) return {};
  const double by_count =
      1 - (1 - rest / (blocks > wave ? wave : use.device.multiprocessors)) / waves;
  const double active =
      use.per_ns(inside::sm_ns).value_or(wave == use.device.multiprocessors ? by_count : 1);
  if (active > 0.9) return {};
  Demand after = use.demand;
  // The samples, and any demand that comes from them, know nothing of idle multiprocessors.
  if (!use.has_counters()) {
    for (double& share : after.busy) share *= active;
  }
  after.latency *= active;
  return Cure{
      "partial-wave",
      use.kernel.entry,
      fmt::format("{:.0f} blocks run in waves of {:.0f}, and the last wave has only {:.0f}. "
                  "The multiprocessors were idle for {:.0f}% of the kernel's time.",
                  blocks, blocks > wave ? wave : blocks - rest, rest, percent(1 - active)),
      "Launch a whole number of waves, by cudaOccupancyMaxActiveBlocksPerMultiprocessor, and "
      "share the work with a grid-stride loop; or use many more, smaller blocks.",
      after,
      1};
}

}  // namespace sonde::analysis
