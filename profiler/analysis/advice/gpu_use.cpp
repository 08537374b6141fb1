#include "analysis/advice/gpu_use.hpp"

#include "analysis/tree.hpp"

namespace sonde::analysis {
namespace {

using enum GpuUse::Sort;
using model::Direction;
using model::Row;
using model::Tally;

constexpr double short_kernel_ns = 10'000;
constexpr double small_copy_bytes = 64'000;

double real(std::uint64_t value) { return static_cast<double>(value); }

void add(Calls& sum, const Calls& more) {
  sum.count += more.count;
  sum.host_ns += more.host_ns;
  sum.gpu_ns += more.gpu_ns;
  sum.bytes += more.bytes;
}

/// The calls that launch nothing. Those that are ordered in a stream come from a pool, and are
/// cheap.
std::optional<GpuUse::Sort> sort_of(const std::string& call) {
  const auto has = [&](const char* part) { return call.find(part) != call.npos; };
  if (call.ends_with("Synchronize")) return waits;
  if (call.ends_with("Async")) return std::nullopt;
  if (has("Malloc") || has("MemAlloc") || has("HostAlloc") || has("HostRegister"))
    return allocations;
  if (has("Free") || has("HostUnregister")) return frees;
  return std::nullopt;
}

void add_work(const Row& row, const model::GpuActivity& activity, const model::GpuTotals& totals,
              double host_ns, bool recurs, GpuUse& use) {
  const Calls calls{real(totals.count), host_ns, real(totals.ns), real(totals.bytes)};
  use.idle_ns += real(totals.idle_before_ns);
  use.overlap_ns += real(totals.overlap_ns);
  if (totals.count == totals.untimed) return;
  if (activity.kind == model::GpuKind::kernel) {
    add(use.calls[kernels], calls);
    const bool is_short = calls.gpu_ns < short_kernel_ns * calls.count;
    if (is_short && row.name.find("Graph") == row.name.npos) add(use.calls[short_kernels], calls);
    // Those of NCCL are narrow by design, and mostly wait for other GPUs.
    if (!is_short && !activity.kernel.starts_with("nccl") && 2 * totals.narrow_ns > totals.ns) {
      add(use.calls[narrow_kernels],
          {real(totals.narrow), 0, real(totals.narrow_ns), real(totals.narrow_blocks)});
    }
  }
  if (activity.kind != model::GpuKind::memcpy) return;
  if (calls.bytes < small_copy_bytes * calls.count) {
    if (calls.bytes > 0) add(use.calls[small_copies], calls);
    return;
  }
  if (recurs && activity.direction == Direction::to_device) add(use.calls[to_device], calls);
  if (recurs && activity.direction == Direction::to_host) add(use.calls[to_host], calls);
  if (activity.pageable && activity.direction != Direction::on_host) {
    add(use.calls[row.name.ends_with("Async") ? pageable_async : pageable_copies], calls);
  }
}

GpuUse own_use(const Row& row, std::uint64_t repeats, bool is_beside_kernels) {
  GpuUse use;
  use.repeats = repeats;
  use.idle_ns = row.tally(Tally::gpu_idle_ns);
  const bool is_call = row.kind == model::RowKind::cuda_api;
  const double start_up = row.tally(Tally::context_ns) + row.tally(Tally::module_ns);
  const double host_ns = is_call ? std::max(real(row.wall_ns()) - start_up, 0.0) : 0;
  use.calls[housekeeping].host_ns = row.tally(Tally::module_ns);
  if (const auto sort = is_call ? sort_of(row.name) : std::nullopt) {
    const bool recurs = row.visits >= (repeats >= 10 ? 10 : 50);
    if (*sort == waits || recurs) use.calls[*sort] = {real(row.visits), host_ns};
    if (*sort != waits) use.calls[housekeeping].host_ns += host_ns;
  }

  // A call's time is shared among its sorts of work: by their number for launches, else by length.
  const model::GpuTotals all = total(row.gpu);
  for (const auto& [activity, totals] : row.gpu) {
    const bool is_by_number = activity.kind == model::GpuKind::kernel || all.ns == 0;
    const double share = is_by_number ? real(totals.count) / std::max(real(all.count), 1.0)
                                      : real(totals.ns) / real(all.ns);
    add_work(row, activity, totals, share * host_ns,
             totals.count >= 4 && (repeats >= 4 || is_beside_kernels), use);
  }
  return use;
}

}  // namespace

std::vector<GpuUse> gpu_use_of(const model::Profile& profile) {
  std::vector<bool> launches_kernels(profile.rows.size());
  for (const Row& row : profile.rows) {
    if (!row.gpu.empty() && row.gpu.begin()->first.kind == model::GpuKind::kernel)
      launches_kernels[row.parent] = true;
  }
  std::vector<GpuUse> uses;
  for (const Row& row : profile.rows) {
    std::uint64_t repeats = uses.empty() ? 0 : uses[row.parent].repeats;
    if (row.kind != model::RowKind::cuda_api)
      repeats = std::max({repeats, row.visits, row.iterations});
    uses.push_back(own_use(row, repeats, launches_kernels[row.parent]));
  }
  for (std::size_t index = uses.size(); index-- > 1;) {
    const Row& row = profile.rows[index];
    GpuUse& use = uses[index];
    GpuUse& above = uses[row.parent];
    for (std::size_t sort = 0; sort < sorts; ++sort) add(above.calls[sort], use.calls[sort]);
    above.idle_ns += use.idle_ns;
    above.overlap_ns += use.overlap_ns;
    if (row.kind != model::RowKind::cuda_api) {
      // The gap before a region's first launch may have begun in the code around it.
      const double before = std::max(use.idle_ns - real(row.wall_ns()), 0.0);
      above.own_idle_ns += before;
      use.idle_ns -= before;
      continue;
    }
    above.own_idle_ns += use.idle_ns;
    above.own_launches += real(total(row.gpu).count);
  }
  return uses;
}

}  // namespace sonde::analysis
