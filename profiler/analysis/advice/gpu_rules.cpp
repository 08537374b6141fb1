// The rules about one process and its GPU.
#include "analysis/advice/gpu_rules.hpp"

#include <fmt/core.h>

#include "model/ceilings.hpp"
#include "support/numbers.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using enum GpuUse::Sort;
using model::Remedy;
using support::as_size;
using support::as_time;
// ---- Of one call ----

Judged hidden_context(const Scope& at) {
  const double ns = at.value("context_ns");
  if (ns == 0 || at.frame().has(model::role::initialise)) return {};
  // With no region to mislead, all that can be won is the host's work that might run meanwhile.
  const auto host_ns = static_cast<double>(exclusive_ns(at.profile)[root_path]);
  return Verdict{at.is_annotated() ? ns : std::min(ns, host_ns),
                 fmt::format("{} created the CUDA context, which took {} of its {}.",
                             at.frame().name, as_time(ns), as_time(at.wall_ns())),
                 "Call cudaFree(0) first, in a region of its own. To save the time and not just "
                 "move it, do so on "
                 "another thread while the host prepares its data."};
}

/// Each of its kernels runs once here, and some again elsewhere.
bool is_warm_up(const Scope& at) {
  const auto is_repeated = [&](PathId work) {
    return at.all_launches.at(at.profile.tree.frame_id(work)) > 1;
  };
  return sum_over(at.launched, at.profile, "launches") == static_cast<double>(at.launched.size()) &&
         std::ranges::any_of(at.launched, is_repeated);
}

Judged hidden_module_load(const Scope& at) {
  const double ns = at.value("module_ns");
  if (ns == 0 || at.launched.empty() || !at.is_annotated() || is_warm_up(at) ||
      !at.metadata("cuda.counters.read").empty())
    return {};
  return Verdict{ns,
                 fmt::format("{} loaded GPU code at its first use, which took {} of its {}.",
                             at.frame().name, as_time(ns), as_time(at.wall_ns())),
                 "Load the kernels in set-up, with cudaFuncGetAttributes or "
                 "CUDA_MODULE_LOADING=EAGER, or warm up before timing."};
}

// ---- Of a region ----

std::string copies_in_words(const Calls& copies) {
  return fmt::format("{} in {:.0f} {}", as_size(copies.bytes), copies.count,
                     copies.count == 1 ? "copy" : "copies");
}

/// The share of its time that the remedy takes from the work.
Verdict saving(double share, Verdict verdict) {
  verdict.remedy.share = std::clamp(share, 0.0, 1.0);
  return verdict;
}

/// What copies would save from pinned memory: at the calibrated rate of the link, or else at that
/// of the PCIe generation that such a GPU has.
double saved_by_pinning(const Scope& at, const Calls& copies) {
  double rate = model::Roof::in(at.profile.metadata, "gpu").to_device;
  const double capability = support::number_in<double>(at.metadata("gpu.capability")).value_or(8);
  if (rate == 0) rate = capability >= 9 ? 52 : capability >= 8 ? 25 : 12;
  return 1 - copies.bytes / rate / std::max(copies.gpu_ns, 1.0);
}

Judged pageable(const Scope& at) {
  const Calls& copies = at.use[pageable_copies];
  if (copies.gpu_ns == 0) return {};
  return saving(
      saved_by_pinning(at, copies),
      {copies.gpu_ns,
       fmt::format("{} went through pageable host memory, in {}: {:.1f} GB/s.",
                   copies_in_words(copies), as_time(copies.gpu_ns), copies.bytes / copies.gpu_ns),
       "Allocate the host buffers with cudaMallocHost. Pinning takes about as long as one such "
       "copy, so "
       "send data that is copied only once through a small pinned ring."});
}

Judged blocking_async(const Scope& at) {
  const Calls& copies = at.use[pageable_async];
  if (copies.count == 0) return {};
  return saving(
      saved_by_pinning(at, copies),
      {std::max(copies.host_ns, copies.gpu_ns),
       fmt::format(
           "Asynchronous calls held the host for {}, since {} went through pageable memory.",
           as_time(copies.host_ns), copies_in_words(copies)),
       "Allocate the host buffers with cudaMallocHost, or register them once with "
       "cudaHostRegister."});
}

Judged many_small_copies(const Scope& at) {
  const Calls& copies = at.use[small_copies];
  if (copies.count < 100) return {};
  // One copy of it all, from the same memory.
  constexpr double bytes_per_ns = 15;
  return saving(
      1 - copies.bytes / bytes_per_ns / (copies.host_ns + copies.gpu_ns),
      {std::min(copies.host_ns + copies.gpu_ns, at.gain_limit_ns()),
       fmt::format("{:.0f} copies of {} on average took {} each on the host.", copies.count,
                   as_size(copies.bytes / copies.count), as_time(copies.host_ns / copies.count)),
       "Gather the data into one buffer and copy that, or keep it on the GPU."});
}

Judged allocation_in_loop(const Scope& at) {
  const Calls& made = at.use[allocations];
  const Calls& freed = at.use[frees];
  // With no region to show a loop, a set-up of many arrays must not look like one.
  if ((at.use.repeats >= 10 ? std::max(made.count, freed.count)
                            : std::min(made.count, freed.count)) == 0)
    return {};
  return Verdict{
      std::min(made.host_ns + freed.host_ns, at.gain_limit_ns()),
      fmt::format("{:.0f} allocations took {}, and {:.0f} frees {}.", made.count,
                  as_time(made.host_ns), freed.count, as_time(freed.host_ns)),
      "Allocate once, before the loop, or take the memory from a pool with cudaMallocAsync."};
}

bool waits_for_each_launch(const GpuUse& use) {
  return use[waits].count >= 0.8 * use[kernels].count;
}

Judged wait_after_launch(const Scope& at) {
  const GpuUse& use = at.use;
  // With far more waits than launches, they are for something else, such as copies.
  if (use[kernels].count < 20 || !waits_for_each_launch(use) ||
      use[waits].count > 4 * use[kernels].count)
    return {};
  return Verdict{std::min(use.idle_ns, use[waits].host_ns + use[kernels].host_ns),
                 fmt::format("The host synchronised {:.0f} times for {:.0f} launches, and the GPU "
                             "was idle for {} between them.",
                             use[waits].count, use[kernels].count, as_time(use.idle_ns)),
                 "Kernels of one stream run in order by themselves. Synchronise only where the "
                 "host reads a result."};
}

Judged launch_bound(const Scope& at) {
  constexpr double empty_kernel_ns = 2'500;
  const GpuUse& use = at.use;
  const Calls& brief = use[short_kernels];
  if (brief.count < 100 || waits_for_each_launch(use) || use.idle_ns < use[kernels].gpu_ns / 4)
    return {};
  return Verdict{
      std::min(use.idle_ns, 1.5 * brief.host_ns) +
          std::min(brief.gpu_ns, brief.count * empty_kernel_ns),
      fmt::format(
          "{:.0f} kernels ran for {} each, but took {} each to launch; the GPU was idle for {}.",
          brief.count, as_time(brief.gpu_ns / brief.count), as_time(brief.host_ns / brief.count),
          as_time(use.idle_ns)),
      "Fuse the kernels, give each more work, or capture the sequence in a CUDA graph."};
}

Judged idle_gpu(const Scope& at) {
  constexpr double long_gap_ns = 100'000;
  const double in_calls = at.use[housekeeping].host_ns;
  double ns = std::min(at.value("gpu_idle_ns"), std::max(at.wall_ns() - in_calls, 0.0));
  if (const double own = std::min(at.use.own_idle_ns - in_calls, at.own_ns);
      own > long_gap_ns * at.use.own_launches)
    ns += own;
  if (ns == 0) return {};
  return Verdict{
      ns,
      fmt::format("The GPU had nothing to do for {} while the host worked here, between launches.",
                  as_time(ns)),
      "Launch the next GPU work first and do this while it runs, or move it to the GPU or to "
      "another thread."};
}

Judged no_overlap(const Scope& at) {
  const GpuUse& use = at.use;
  constexpr double change_over_ns = 20'000;
  const double computing = use[kernels].gpu_ns;
  const double copying = use[to_device].gpu_ns + use[to_host].gpu_ns;
  const bool are_comparable = 10 * std::min(computing, copying) > std::max(computing, copying);
  if (use[kernels].count < 4 || !are_comparable ||
      20 * use.overlap_ns > std::min(computing, copying))
    return {};
  const double hidden =
      computing + copying - std::max({computing, use[to_device].gpu_ns, use[to_host].gpu_ns});
  // The first chunk has nothing to overlap.
  return saving(
      hidden * (1 - 1 / use[kernels].count) / (computing + copying),
      {hidden + std::min(use.idle_ns, change_over_ns * (use[kernels].count + use[to_device].count +
                                                        use[to_host].count)),
       fmt::format("Copies took {} and kernels {}, but they ran together for only {}.",
                   as_time(copying), as_time(computing), as_time(use.overlap_ns)),
       "Split the data into chunks, and send them through two or three streams with "
       "cudaMemcpyAsync from pinned memory."});
}

Judged few_blocks(const Scope& at) {
  const Calls& narrow = at.use[narrow_kernels];
  if (narrow.count == 0) return {};
  const auto longest = std::ranges::max_element(
      at.launched, {}, [&](PathId work) { return at.profile.value(work, "narrow_ns"); });
  const std::string kernel =
      longest == at.launched.end() ? "kernels" : at.names[at.profile.tree[*longest]];
  const double multiprocessors =
      support::number_in<double>(at.metadata("gpu.multiprocessors")).value_or(1);
  // Several blocks on each also hide one another's waiting.
  return saving(1 - narrow.bytes / narrow.count / multiprocessors / 2,
                {narrow.gpu_ns,
                 fmt::format("{:.0f} launches of {} had {:.0f} blocks on average, for {} "
                             "multiprocessors, and ran for {}.",
                             narrow.count, kernel, narrow.bytes / narrow.count,
                             at.metadata("gpu.multiprocessors"), as_time(narrow.gpu_ns)),
                 "Launch several blocks for each multiprocessor: less work in a thread, smaller "
                 "blocks, or several problems at once."});
}

template <GpuUse::Sort sort, double Calls::*figure>
double part(const GpuUse& call) {
  return call[sort].*figure;
}

/// The allocation is the line to move, whichever of the two takes longer.
double allocating(const GpuUse& call) {
  return call[allocations].host_ns + 1e-6 * call[frees].host_ns;
}
double copying(const GpuUse& call) { return call[to_device].gpu_ns + call[to_host].gpu_ns; }
double allocating_or_freeing(const GpuUse& call) {
  return call[allocations].count + call[frees].count;
}
double copying_or_computing(const GpuUse& call) { return copying(call) + call[kernels].gpu_ns; }
/// The one wait at the end of a loop must stay.
double waiting_often(const GpuUse& call) { return call[waits].count >= 10 ? 1 : 0; }
double nothing(const GpuUse& /*call*/) { return 0; }
double itself(const GpuUse& /*call*/) { return 1; }

constexpr auto rules = std::to_array<Rule>({
    {"context-creation", hidden_context, Rule::of_calls, false, itself, Remedy::none},
    {"module-loading", hidden_module_load, Rule::of_calls, false, itself, Remedy::none},
    {"pageable-copies", pageable, Rule::of_regions, false, part<pageable_copies, &Calls::gpu_ns>,
     Remedy::shorten_work},
    {"blocking-async-copies", blocking_async, Rule::of_regions, false,
     part<pageable_async, &Calls::host_ns>, Remedy::unblock},
    {"small-copies", many_small_copies, Rule::of_regions, false, part<small_copies, &Calls::count>,
     Remedy::shorten_work},
    {"allocation-in-loop", allocation_in_loop, Rule::of_regions, false, allocating,
     Remedy::drop_calls, allocating_or_freeing},
    {"sync-after-launch", wait_after_launch, Rule::of_regions_and_functions, true,
     part<waits, &Calls::count>, Remedy::drop_calls, waiting_often},
    {"launch-bound", launch_bound, Rule::of_regions_and_functions, true,
     part<short_kernels, &Calls::count>, Remedy::fuse_launches},
    {"idle-gpu", idle_gpu, Rule::of_regions, true, idling, Remedy::hide_host_work, nothing},
    {"no-overlap", no_overlap, Rule::of_regions_and_functions, true, copying, Remedy::shorten_work,
     copying_or_computing},
    {"few-blocks", few_blocks, Rule::of_any, true, part<narrow_kernels, &Calls::gpu_ns>,
     Remedy::shorten_work},
});

}  // namespace

std::span<const Rule> gpu_rules() { return rules; }

}  // namespace sonde::analysis
