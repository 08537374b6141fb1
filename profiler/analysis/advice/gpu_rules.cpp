// The rules about one process and its GPU.
#include <fmt/core.h>

#include <cmath>

#include "analysis/advice/gpu_use.hpp"
#include "analysis/advice/places.hpp"
#include "analysis/call_sites.hpp"
#include "analysis/kernel_names.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

using enum GpuUse::Sort;
using support::as_size;
using support::as_time;
using Judged = std::optional<Verdict>;

struct Scope {
  const Profile& profile;
  PathId row;
  const std::vector<PathId>& launched;
  const GpuUse& use;
  double own_ns;
  const std::map<model::FrameId, double>& all_launches;
  const KernelNames& names;

  [[nodiscard]] model::Frame frame() const { return profile.tree[row]; }
  [[nodiscard]] double value(MetricId metric) const { return profile.value(row, metric); }
  [[nodiscard]] double wall_ns() const { return static_cast<double>(profile.wall_ns(row)); }

  /// No change on the host can gain more, since the kernels must still run.
  [[nodiscard]] double gain_limit_ns() const {
    return std::max(use.idle_ns, wall_ns() - use[kernels].gpu_ns);
  }

  [[nodiscard]] std::string metadata(const char* key) const {
    return profile.metadata.contains(key) ? profile.metadata.at(key) : "";
  }
};

// ---- Of one call ----

Judged hidden_context(const Scope& at) {
  const double ns = at.value("context_ns");
  if (ns == 0 || at.frame().has(model::role::initialise)) return {};
  return Verdict{ns,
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
  if (ns == 0 || at.launched.empty() || is_warm_up(at) ||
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

Judged pageable(const Scope& at) {
  const Calls& copies = at.use[pageable_copies];
  if (copies.gpu_ns == 0) return {};
  return Verdict{
      copies.gpu_ns,
      fmt::format("{} went through pageable host memory, in {}: {:.1f} GB/s.",
                  copies_in_words(copies), as_time(copies.gpu_ns), copies.bytes / copies.gpu_ns),
      "Allocate the host buffers with cudaMallocHost. Pinning takes about as long as one such "
      "copy, so "
      "send data that is copied only once through a small pinned ring."};
}

Judged blocking_async(const Scope& at) {
  const Calls& copies = at.use[pageable_async];
  if (copies.count == 0) return {};
  return Verdict{
      std::max(copies.host_ns, copies.gpu_ns),
      fmt::format("Asynchronous calls held the host for {}, since {} went through pageable memory.",
                  as_time(copies.host_ns), copies_in_words(copies)),
      "Allocate the host buffers with cudaMallocHost, or register them once with "
      "cudaHostRegister."};
}

Judged many_small_copies(const Scope& at) {
  const Calls& copies = at.use[small_copies];
  if (copies.count < 100) return {};
  return Verdict{
      std::min(copies.host_ns + copies.gpu_ns, at.gain_limit_ns()),
      fmt::format("{:.0f} copies of {} on average took {} each on the host.", copies.count,
                  as_size(copies.bytes / copies.count), as_time(copies.host_ns / copies.count)),
      "Gather the data into one buffer and copy that, or keep it on the GPU."};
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
  return Verdict{
      computing + copying - std::max({computing, use[to_device].gpu_ns, use[to_host].gpu_ns}) +
          std::min(use.idle_ns, change_over_ns * (use[kernels].count + use[to_device].count +
                                                  use[to_host].count)),
      fmt::format("Copies took {} and kernels {}, but they ran together for only {}.",
                  as_time(copying), as_time(computing), as_time(use.overlap_ns)),
      "Split the data into chunks, and send them through two or three streams with "
      "cudaMemcpyAsync from pinned memory."};
}

Judged few_blocks(const Scope& at) {
  const Calls& narrow = at.use[narrow_kernels];
  if (narrow.count == 0) return {};
  const auto longest = std::ranges::max_element(
      at.launched, {}, [&](PathId work) { return at.profile.value(work, "narrow_ns"); });
  const std::string kernel =
      longest == at.launched.end() ? "kernels" : at.names[at.profile.tree[*longest]];
  return Verdict{narrow.gpu_ns,
                 fmt::format("{:.0f} launches of {} had {:.0f} blocks on average, for {} "
                             "multiprocessors, and ran for {}.",
                             narrow.count, kernel, narrow.bytes / narrow.count,
                             at.metadata("gpu.multiprocessors"), as_time(narrow.gpu_ns)),
                 "Launch several blocks for each multiprocessor: less work in a thread, smaller "
                 "blocks, or several problems at once."};
}

/// A call's part in a fault.
using Weight = double (*)(const GpuUse& call);

template <GpuUse::Sort sort, double Calls::*figure>
double part(const GpuUse& call) {
  return call[sort].*figure;
}

/// The allocation is the line to move, whichever of the two takes longer.
double allocating(const GpuUse& call) {
  return call[allocations].host_ns + 1e-6 * call[frees].host_ns;
}
double copying(const GpuUse& call) { return call[to_device].gpu_ns + call[to_host].gpu_ns; }
double idling(const GpuUse& call) { return call.idle_ns; }
double itself(const GpuUse& /*call*/) { return 1; }

struct Rule {
  const char* name;
  Judged (*judge)(const Scope&);
  enum Rows : std::uint8_t { of_calls, of_regions, of_any, of_regions_and_functions } rows;
  bool needs_gaps;
  Weight weight;
};

constexpr auto rules = std::to_array<Rule>({
    {"context-creation", hidden_context, Rule::of_calls, false, itself},
    {"module-loading", hidden_module_load, Rule::of_calls, false, itself},
    {"pageable-copies", pageable, Rule::of_regions, false, part<pageable_copies, &Calls::gpu_ns>},
    {"blocking-async-copies", blocking_async, Rule::of_regions, false,
     part<pageable_async, &Calls::host_ns>},
    {"small-copies", many_small_copies, Rule::of_regions, false, part<small_copies, &Calls::count>},
    {"allocation-in-loop", allocation_in_loop, Rule::of_regions, false, allocating},
    {"sync-after-launch", wait_after_launch, Rule::of_regions_and_functions, true,
     part<waits, &Calls::count>},
    {"launch-bound", launch_bound, Rule::of_regions_and_functions, true,
     part<short_kernels, &Calls::count>},
    {"idle-gpu", idle_gpu, Rule::of_regions, true, idling},
    {"no-overlap", no_overlap, Rule::of_regions_and_functions, true, copying},
    {"few-blocks", few_blocks, Rule::of_any, true, part<narrow_kernels, &Calls::gpu_ns>},
});

/// Judges the rows of one profile, and finds the calls to blame.
class Judge {
 public:
  Judge(const Profile& profile, const NameTest& skipped)
      : profile_(profile),
        tree_(profile.tree),
        skipped_(skipped),
        launched_(gpu_work_of(profile)),
        uses_(gpu_use_of(profile, launched_)),
        own_ns_(exclusive_ns(profile)),
        names_(tree_.frames()) {
    launched_.for_each([&](PathId /*row*/, const std::vector<PathId>& paths) {
      for (const PathId work : paths)
        all_launches_[tree_.frame_id(work)] += profile.value(work, "launches");
    });
    for (const PathId row : tree_.rows()) {
      if (tree_.kind(row) == model::FrameKind::gpu_call) calls_.push_back(row);
    }
  }

  [[nodiscard]] Judged of_row(const Rule& rule, PathId row) const {
    const bool is_call = tree_.kind(row) == model::FrameKind::gpu_call;
    if (uses_.find(row) == nullptr ||
        (rule.rows != Rule::of_any && is_call != (rule.rows == Rule::of_calls)))
      return {};
    Judged verdict = rule.judge({profile_, row, launched_.get(row), uses_.get(row),
                                 static_cast<double>(own_ns_[row]), all_launches_, names_});
    if (!verdict || verdict->gain_ns < least_gain_ns) return {};
    Blame blame;
    for (auto call = std::ranges::lower_bound(calls_, row);
         call != calls_.end() && (*call == row || !is_call); ++call) {
      if (is_within(tree_, *call, row))
        blame.add(place_of_call(*call), tree_[*call].name, rule.weight(uses_.get(*call)));
    }
    rule.weight == idling ? place_idle_time(row, blame, *verdict) : blame.settle(*verdict);
    return verdict;
  }

  /// Of the outermost function that has the fault, in a region that as a whole does not.
  [[nodiscard]] std::map<PathId, Verdict> of_functions(const Rule& rule) const {
    std::map<PathId, Verdict> found;
    std::vector<bool> is_told(tree_.size());
    for (PathId row = 0; row < tree_.size(); ++row) {
      if (!is_row(tree_.kind(row))) continue;
      is_told[row] = row != root_path && is_told[tree_.parent(row)];
      Judged verdict = is_told[row] ? std::nullopt : of_row(rule, row);
      if (!verdict) continue;
      is_told[row] = true;
      if (tree_.kind(row) == model::FrameKind::caller) found[row] = std::move(*verdict);
    }
    return found;
  }

 private:
  /// With the kernel that has most of the call's GPU time.
  [[nodiscard]] model::Place place_of_call(PathId call) const {
    model::Place place = place_of(tree_[call]);
    const std::vector<PathId>& work = launched_.get(call);
    const auto longest = std::ranges::max_element(
        work, {}, [&](PathId one) { return profile_.value(one, "gpu_time"); });
    if (longest != work.end() && tree_.kind(*longest) == model::FrameKind::kernel)
      place.kernel = names_[tree_[*longest]];
    return place;
  }

  /// Samples do not tell when they were taken. So a function is named only if it ran about as long
  /// as the GPU waited, or else is the launch that the GPU waited for.
  void place_idle_time(PathId row, const Blame& launches, Verdict& verdict) const {
    if (const auto late = launches.ranked(); !late.empty() && !late[0].place.function.empty()) {
      verdict.place = late[0].place;
      verdict.evidence +=
          fmt::format(" It waited longest for {} in {}.", late[0].what, place_text(verdict.place));
    }
    double nearest = std::log(2);
    for (const Blame::Share& function : sampled_functions(
             profile_, skipped_, [&](PathId at) { return is_within(tree_, at, row); })) {
      const double distance = std::abs(std::log(function.weight / verdict.gain_ns));
      if (distance < nearest) verdict.place = function.place;
      nearest = std::min(nearest, distance);
    }
  }

  const Profile& profile_;
  const CallTree& tree_;
  const NameTest& skipped_;
  GpuWork launched_;
  model::Column<GpuUse> uses_;
  std::vector<std::uint64_t> own_ns_;
  KernelNames names_;
  std::map<model::FrameId, double> all_launches_;
  std::vector<PathId> calls_;
};

}  // namespace

void apply_gpu_rules(const Profile& profile, const Profile* by_function, const NameTest& skipped,
                     Summary& summary) {
  const Judge judge(profile, skipped);
  std::optional<Judge> finer;
  if (by_function != nullptr) finer.emplace(*by_function, skipped);
  for (const Rule& rule : rules) {
    if (rule.needs_gaps && !profile.caveats.knows_gpu_gaps) continue;
    apply(
        rule.name, profile.tree, [&](PathId row) { return judge.of_row(rule, row); }, summary);
    if (!finer || rule.rows != Rule::of_regions_and_functions) continue;
    const std::map<PathId, Verdict> found = finer->of_functions(rule);
    apply(
        rule.name, by_function->tree,
        [&](PathId row) { return found.contains(row) ? Judged(found.at(row)) : std::nullopt; },
        summary);
  }
}

}  // namespace sonde::analysis
