#include "analysis/advice/gpu_use.hpp"

namespace sonde::analysis {
namespace {

using enum GpuUse::Sort;
using model::Direction;
using model::FrameKind;
namespace role = model::role;

constexpr double short_kernel_ns = 10'000;
constexpr double small_copy_bytes = 64'000;

void add(Calls& sum, const Calls& more) {
  sum.count += more.count;
  sum.host_ns += more.host_ns;
  sum.gpu_ns += more.gpu_ns;
  sum.bytes += more.bytes;
}

/// The calls that launch nothing. Allocations that are ordered in a stream come from a pool, and
/// are cheap.
std::optional<GpuUse::Sort> sort_of(const model::Frame& call) {
  if (call.has(role::wait)) return waits;
  if (call.has(role::asynchronous)) return std::nullopt;
  if (call.has(role::allocate)) return allocations;
  return call.has(role::free) ? std::optional(frees) : std::nullopt;
}

void add_work(const Profile& profile, PathId work, double host_ns, bool recurs, GpuUse& use) {
  const auto value = [&](MetricId metric) { return profile.value(work, metric); };
  const model::Frame frame = profile.tree[work];
  const model::Frame call = profile.tree[profile.tree.parent(work)];
  const Calls calls{value("launches"), host_ns, value("gpu_time"), value("gpu_bytes")};
  use.idle_ns += value("idle_before_ns");
  use.overlap_ns += value("overlap_ns");
  if (calls.count == value("untimed")) return;
  if (frame.kind == FrameKind::kernel) {
    add(use.calls[kernels], calls);
    const bool is_short = calls.gpu_ns < short_kernel_ns * calls.count;
    if (is_short && !call.has(role::graph)) add(use.calls[short_kernels], calls);
    // Kernels that communicate are narrow by design.
    if (!is_short && !frame.has(role::communicate) && 2 * value("narrow_ns") > calls.gpu_ns)
      add(use.calls[narrow_kernels],
          {value("narrow"), 0, value("narrow_ns"), value("narrow_blocks")});
  }
  if (frame.kind != FrameKind::copy) return;
  if (calls.bytes < small_copy_bytes * calls.count) {
    if (calls.bytes > 0) add(use.calls[small_copies], calls);
    return;
  }
  if (recurs && frame.direction == Direction::to_device) add(use.calls[to_device], calls);
  if (recurs && frame.direction == Direction::to_host) add(use.calls[to_host], calls);
  if (frame.has(role::pageable) && frame.direction != Direction::on_host)
    add(use.calls[call.has(role::asynchronous) ? pageable_async : pageable_copies], calls);
}

GpuUse own_use(const Profile& profile, PathId row, const std::vector<PathId>& launched,
               double repeats, double alike, bool is_beside_kernels) {
  const auto value = [&](MetricId metric) { return profile.value(row, metric); };
  GpuUse use;
  use.idle_ns = value("gpu_idle_ns");
  const bool is_call = profile.tree.kind(row) == FrameKind::gpu_call;
  const double start_up = value("context_ns") + value("module_ns");
  const double host_ns =
      is_call ? std::max(static_cast<double>(profile.wall_ns(row)) - start_up, 0.0) : 0;
  use.calls[housekeeping].host_ns = value("module_ns");
  if (const auto sort = is_call ? sort_of(profile.tree[row]) : std::nullopt) {
    const bool recurs = alike >= (repeats >= 10 ? 10 : 50) && value("visits") >= 2;
    if (*sort == waits || recurs) use.calls[*sort] = {value("visits"), host_ns};
    if (*sort != waits) use.calls[housekeeping].host_ns += host_ns;
  }

  // A call's time is shared among its sorts of work: by their number for launches, else by length.
  const double all_launches = sum_over(launched, profile, "launches");
  const double all_ns = sum_over(launched, profile, "gpu_time");
  for (const PathId work : launched) {
    const double launches = profile.value(work, "launches");
    const bool is_by_number = profile.tree.kind(work) == FrameKind::kernel || all_ns == 0;
    const double share = is_by_number ? launches / std::max(all_launches, 1.0)
                                      : profile.value(work, "gpu_time") / all_ns;
    add_work(profile, work, share * host_ns, launches >= 4 && (repeats >= 4 || is_beside_kernels),
             use);
  }
  return use;
}

}  // namespace

double sum_over(const std::vector<PathId>& paths, const Profile& profile, MetricId metric) {
  double sum = 0;
  for (const PathId path : paths) sum += profile.value(path, metric);
  return sum;
}

model::Column<GpuUse> gpu_use_of(const Profile& profile, const GpuWork& launched) {
  const CallTree& tree = profile.tree;
  std::vector<bool> launches_kernels(tree.size());
  launched.for_each([&](PathId row, const std::vector<PathId>& work) {
    if (tree.kind(work[0]) == FrameKind::kernel) launches_kernels[tree.parent(row)] = true;
  });
  // A loop's calls may have several sites.
  std::map<std::pair<PathId, std::string_view>, double> visits_of;
  for (const PathId row : tree.rows()) {
    if (tree.kind(row) == FrameKind::gpu_call)
      visits_of[{tree.parent(row), tree[row].name}] += profile.value(row, "visits");
  }
  model::Column<GpuUse> uses;
  std::vector<double> repeats(tree.size());
  for (PathId row = 0; row < tree.size(); ++row) {
    const bool is_call = tree.kind(row) == FrameKind::gpu_call;
    repeats[row] = repeats[tree.parent(row)];
    if (!is_call) {
      repeats[row] =
          std::max({repeats[row], profile.value(row, "visits"), profile.value(row, "iterations")});
    }
    if (is_call || launched.find(row) != nullptr || profile.has(row, "gpu_idle_ns") ||
        profile.has(row, "module_ns")) {
      uses[row] = own_use(profile, row, launched.get(row), repeats[row],
                          visits_of[{tree.parent(row), tree[row].name}],
                          launches_kernels[tree.parent(row)]);
    }
  }
  for (PathId row = tree.size(); row-- > 1;) {
    if (uses.find(row) == nullptr) continue;
    GpuUse& above = uses[tree.parent(row)];
    GpuUse& use = uses[row];
    use.repeats = repeats[row];
    for (std::size_t sort = 0; sort < sorts; ++sort) add(above.calls[sort], use.calls[sort]);
    above.idle_ns += use.idle_ns;
    above.overlap_ns += use.overlap_ns;
    if (tree.kind(row) == FrameKind::caller) continue;  // its time is only that of its calls
    if (tree.kind(row) != FrameKind::gpu_call) {
      // The gap before a region's first launch may have begun in the code around it.
      const double before = std::max(use.idle_ns - static_cast<double>(profile.wall_ns(row)), 0.0);
      above.own_idle_ns += before;
      use.idle_ns -= before;
      continue;
    }
    above.own_idle_ns += use.idle_ns;
    above.own_launches += sum_over(launched.get(row), profile, "launches");
  }
  return uses;
}

}  // namespace sonde::analysis
