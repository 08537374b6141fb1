// The rules about a kernel's use of global, shared and local memory.
#include <fmt/core.h>

#include "analysis/advice/kernel_rules.hpp"

namespace sonde::analysis {
namespace {

using enum Operation;
using inside::Samples;

Samples operator+(Samples sum, const Samples& more) { return sum += more, sum; }

inside::Line hottest(const KernelLoad& load, std::initializer_list<Operation> operations) {
  return load.lines(operations).at(0).line;
}

/// The share of the load/store pipe that goes to global and local memory.
double global_passes(const KernelLoad& use) {
  return use.demand.busy[load_store] - use.per_ns(inside::shared_ns).value_or(0);
}

/// Leaves only what coalesced loads and stores need of DRAM, the L2 cache and the load/store pipe.
Demand with_plain_traffic(const KernelLoad& use) {
  // With a pass through each half of the cache, as measured for a copy.
  constexpr double l2_per_dram = 0.48;
  const Samples accesses = use.of(load) + use.of(store);
  const double asked = use.asked_of_dram(accesses);
  Demand after = use.demand;
  after.busy[dram] = std::min(after.busy[dram], asked);
  after.busy[l2_cache] = std::min(after.busy[l2_cache], l2_per_dram * asked);
  const double on_chip = use.per_ns(inside::shared_ns).value_or(use.least_passes(use.of(shared)));
  after.busy[load_store] = std::min(after.busy[load_store], on_chip + use.least_passes(accesses));
  return after;
}

/// Stores are written through, so scattered ones show in the requests to L2 that fetch nothing.
bool are_stores_scattered(const KernelLoad& use) {
  constexpr double sector = 32;
  const auto requests = use.per_ns(inside::l1_requests_ns);
  const auto filled = use.per_ns(inside::l1_fill_bytes);
  const auto cycles = use.per_ns(inside::cycles);
  if (!requests || !filled || !cycles) {
    return use.of(store).stalls[inside::lg_throttle] >
           use.of(load).stalls[inside::lg_throttle] + 0.05 * use.all.total();
  }
  const double fetches = *filled / sector / *cycles / use.device.multiprocessors;
  return *requests - fetches > 2.5 * use.per_cycle(use.of(store).bytes) && *requests > 2 * fetches;
}

bool has_hot_address(const KernelLoad& use) {
  const auto hottest_slice = use.per_ns(inside::l2_hottest_ns);
  const auto mean_slice = use.per_ns(inside::l2_sectors_ns);
  if (hottest_slice && mean_slice)
    return *hottest_slice > 2.5 * *mean_slice && *hottest_slice > 0.05;
  return use.demand.least_time() < 0.4 && share_of(use.of(atomic), use) > 0.25;
}

/// Shared atomics on floats, and those that conflict, are repeated until they succeed.
std::optional<Cure> contended_in_shared_memory(const KernelLoad& use) {
  const Samples atomics = use.of(shared_atomic);
  if (atomics.issued() == 0) return {};
  const inside::Line line = hottest(use, {shared_atomic});
  Samples of_line;
  for (const auto& [spot, samples] : use.kernel.samples) {
    if (spot.first == line && spot.second != load && spot.second != store) of_line += samples;
  }
  if (share_of(of_line, use) < 0.5) return {};
  Demand after = use.demand;
  remove(of_line, use, after, 0.8);
  after.busy[load_store] =
      with_plain_traffic(use).busy[load_store] - use.per_ns(inside::shared_ns).value_or(0) * 0.8;
  return Cure{"contended-atomics",
              line,
              fmt::format("Warps spent {:.0f}% of their time on an atomic in shared memory, where "
                          "threads that share an address take turns.",
                          percent(share_of(of_line, use))),
              "Add up within each warp first, with __shfl_down_sync or __reduce_add_sync, or give "
              "each warp counters of its own.",
              after,
              share_of(of_line, use)};
}

}  // namespace

std::optional<Cure> uncoalesced_access(const Kernel& /*kernel*/, const KernelLoad& use) {
  const Samples accesses = use.of(load) + use.of(store);
  const double others = use.least_passes(use.of(local)) + use.least_passes(use.of(atomic));
  const double least = use.least_passes(accesses);
  if (least <= 0 || others > least / 2 ||
      share_of(accesses, use) < (use.has_counters() ? 0.1 : 0.6))
    return {};
  // Behind a contended atomic, every access queues in the load/store pipe.
  if (use.of(atomic).issued() > 0 && has_hot_address(use)) return {};
  const bool is_store =
      use.of(load).issued() == 0 || (use.of(store).issued() > 0 && are_stores_scattered(use));
  const double passes = (global_passes(use) - others) / least;
  const double moved = use.demand.busy[dram] / std::max(use.asked_of_dram(accesses), 1e-9);
  // Unaligned rows take up to twice the passes, but fetch nothing in vain.
  if (use.has_counters() && passes < 2.2 && (passes < 1.25 || moved < 1.25)) return {};
  std::string evidence =
      fmt::format("Warps waited for global {} for {:.0f}% of their time",
                  is_store ? "memory" : "loads", percent(share_of(accesses, use)));
  if (!use.has_counters()) {
    evidence += fmt::format(", though they asked for only {:.0f}% of what DRAM can give.",
                            percent(use.asked_of_dram(accesses)));
  } else {
    evidence += fmt::format(
        ". The {} are scattered: the accesses took {:.1f} times the passes "
        "through the L1 cache that neighbouring addresses need",
        is_store ? "stores" : "loads", passes);
    evidence += moved < 1.25
                    ? "."
                    : fmt::format(", and DRAM moved {:.1f} times the bytes that were used.", moved);
  }
  return Cure{"uncoalesced-access",
              hottest(use, {is_store ? store : load}),
              evidence,
              "Let neighbouring threads use neighbouring addresses: put threadIdx.x on the last "
              "index, keep each field in an array of its own, sort the work by the data that it "
              "needs, or go through a tile in shared memory.",
              with_plain_traffic(use),
              share_of(accesses, use),
              true};
}

std::optional<Cure> bank_conflicts(const Kernel& /*kernel*/, const KernelLoad& use) {
  const Samples accesses = use.of(shared);
  if (accesses.issued() == 0 || use.of(shared_atomic).total() > accesses.total() / 4) return {};
  const auto passes = use.per_ns(inside::shared_ns);
  const auto conflicts = use.per_ns(inside::conflicts_ns);
  const double queued =
      accesses.stalls[inside::mio_throttle] + accesses.stalls[inside::short_scoreboard];
  Cure cure{"bank-conflicts",
            hottest(use, {shared}),
            "",
            "Make the threads of a warp use different banks, which are 4 bytes wide and repeat "
            "after 32: pad each row of the array by one element, or index it by threadIdx.x last.",
            use.demand,
            share_of(accesses, use),
            true};
  if (passes && conflicts) {
    if (*conflicts < 0.25 * *passes) return {};
    cure.after.busy[load_store] -= *conflicts;
    cure.evidence = fmt::format(
        "Each access to shared memory took {:.1f} times the passes that it "
        "needs, and the conflicts kept the load/store pipe busy for {:.0f}% of the time.",
        *passes / std::max(*passes - *conflicts, *passes / 32), percent(*conflicts));
  } else {
    if (queued < 0.3 * use.all.total()) return {};
    cure.evidence = fmt::format(
        "Warps queued for shared memory for {:.0f}% of their time, though "
        "their accesses need only {:.0f}% of it.",
        percent(queued / use.all.total()), percent(use.least_passes(accesses)));
  }
  return cure;
}

std::optional<Cure> contended_atomics(const Kernel& /*kernel*/, const KernelLoad& use) {
  const Samples atomics = use.of(atomic);
  if (atomics.total() <= use.of(shared_atomic).total()) return contended_in_shared_memory(use);
  if (!has_hot_address(use)) return {};
  Demand after = with_plain_traffic(use);
  after.latency -= use.latency_of(atomics);
  std::string evidence = fmt::format("Warps waited for an atomic for {:.0f}% of their time",
                                     percent(share_of(atomics, use)));
  evidence += !use.has_counters() ? ", while no unit of the GPU was busy."
                                  : fmt::format(
                                        ", and their loads queued behind it. Its addresses are "
                                        "few: one slice of the L2 cache had {:.0f} times "
                                        "the traffic of the average one.",
                                        *use.per_ns(inside::l2_hottest_ns) /
                                            std::max(*use.per_ns(inside::l2_sectors_ns), 1e-3));
  return Cure{
      "contended-atomics",
      hottest(use, {atomic}),
      evidence,
      "Add up within each warp and block first, with shuffles, cub::BlockReduce or counters "
      "in shared memory, and let one thread of each block make the atomic.",
      after,
      1,
      true};
}

std::optional<Cure> local_memory(const Kernel& kernel, const KernelLoad& use) {
  // Each access also needs its address, or a move to or from its register.
  constexpr double instructions_per_access = 1.3;
  const Samples accesses = use.of(local);
  const Samples global = use.of(load) + use.of(store);
  if (accesses.issued() < global.issued() / 2 || share_of(accesses, use) < 0.05) return {};
  Demand after = with_plain_traffic(use);
  remove(accesses, use, after, instructions_per_access);
  return Cure{
      "local-memory",
      hottest(use, {local}),
      fmt::format("{:.0f}% of the instructions load or store local memory, and warps waited "
                  "for them for {:.0f}% of their time. A thread has {:.0f} bytes there, and {:.0f} "
                  "registers.",
                  percent(accesses.issued() / use.all.issued()), percent(share_of(accesses, use)),
                  most(kernel, model::launch::local), most(kernel, model::launch::registers)),
      "An array stays in registers only if every index is a constant: unroll its loops, or "
      "put it in shared memory. If nvcc -Xptxas=-v reports spills, allow more registers in "
      "__launch_bounds__ or -maxrregcount.",
      after,
      share_of(accesses, use)};
}

}  // namespace sonde::analysis
