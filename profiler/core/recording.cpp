#include "core/recording.hpp"

#include <cmath>
#include <numeric>

namespace sonde::core {
namespace {

using model::Row;

void attach(const GpuFindings& gpu, std::vector<Row>& rows, model::Profile& profile) {
  profile.caveats.gpu_problem = gpu.problem;
  profile.caveats.gpu_losses = gpu.losses;
  profile.caveats.gpu_state =
      gpu.problem.empty() ? model::GpuState::measured : model::GpuState::unavailable;
  profile.caveats.knows_gpu_gaps = gpu.knows_gaps;
  model::add_to(profile.caveats.omissions, gpu.omissions);
  for (const auto& [path, tallies] : gpu.tallies) model::add_to(rows[path].tallies, tallies);
  for (const auto& [path, work] : gpu.work) rows[path].gpu = work;
  for (const auto& [path, busy_ns] : gpu.busy_ns) rows[path].gpu_busy_ns = busy_ns;
}

/// Moves the paths that were used, and those above them, from `by_path` into the profile.
void keep_used(std::vector<Row>& by_path, const PathTable& paths, model::Profile& profile) {
  std::vector<bool> is_used(by_path.size());
  for (auto path = static_cast<PathId>(by_path.size() - 1); path != root_path; --path) {
    const Row& row = by_path[path];
    if (!row.ns_by_thread.empty() || !row.gpu.empty() || !row.samples.empty()) is_used[path] = true;
    if (is_used[path]) is_used[paths.step(path).parent] = true;
  }
  std::vector<std::size_t> row_of(by_path.size(), 0);
  profile.rows[0] = std::move(by_path[root_path]);
  for (PathId path = 1; path < by_path.size(); ++path) {
    if (!is_used[path]) continue;
    const Step step = paths.step(path);
    row_of[path] = profile.rows.size();
    Row& row = profile.rows.emplace_back(std::move(by_path[path]));
    row.name = step.name;
    row.kind = step.kind;
    row.parent = row_of[step.parent];
  }
}

/// Threads that each had a loop open ran it side by side, as the row's wall time takes them to. So
/// the iterations of the shorter series are spread over the blocks of the longer by their times.
void merge_series(std::vector<model::Block>& series, std::vector<model::Block> other) {
  const auto length_of = [](const std::vector<model::Block>& blocks) {
    return std::transform_reduce(blocks.begin(), blocks.end(), std::uint64_t{0}, std::plus{},
                                 std::mem_fn(&model::Block::ns));
  };
  if (series.empty() || length_of(other) > length_of(series)) series.swap(other);
  auto next = other.begin();
  for (model::Block& block : series) {
    std::uint64_t left = block.ns;
    for (; next != other.end() && next->ns <= left; ++next) {
      block.iterations += next->iterations;
      left -= next->ns;
    }
    if (next == other.end()) return;
    const auto part = static_cast<std::uint64_t>(
        std::llround(static_cast<double>(next->iterations) * static_cast<double>(left) /
                     static_cast<double>(next->ns)));
    block.iterations += part;
    *next = {next->iterations - part, next->ns - left};
  }
}

void add_thread(const Totals& totals, Details details, std::uint32_t thread, const auto& ns,
                Row& row) {
  const std::uint64_t spent = row.ns_by_thread[thread] = ns(totals.ticks);
  row.visits += totals.visits;
  row.iterations += details.iterations;
  row.left_open = row.left_open || totals.left_open;
  model::raise_to(row.peaks, details.peaks);
  model::add_to(row.uses, details.uses);
  model::add_to(row.tallies, details.sums);
  for (model::Block& block : details.blocks) block.ns = ns(block.ns);
  merge_series(row.blocks, std::move(details.blocks));
  if (totals.visits == 0 || totals.visit_ticks.empty()) return;
  // A visit that spans a stop was longer than what was measured of it.
  row.visit_ns.merge({std::min(ns(totals.visit_ticks.least), spent),
                      std::min(ns(totals.visit_ticks.most), spent)});
}

}  // namespace

void Recording::add(const ProcessDelta& delta) {
  if (total_.mismatches.count == 0) total_.mismatches.first = delta.mismatches.first;
  total_.mismatches.count += delta.mismatches.count;
  model::raise_to(total_.peaks, delta.peaks);
  model::add_to(total_.omissions, delta.omissions);
}

model::Profile Recording::profile(const PathTable& paths, double ns_per_tick, Findings found,
                                  int rank) const {
  const auto ns = [&](auto ticks) {
    return static_cast<std::uint64_t>(std::llround(static_cast<double>(ticks) * ns_per_tick));
  };
  if (is_spoiled) throw std::bad_alloc();
  model::Profile profile;
  profile.rank = rank;
  std::vector<Row> by_path(paths.size());
  by_path[root_path].ns_by_thread[0] = ns(progress.elapsed);
  by_path[root_path].peaks = total_.peaks;
  for (const auto& [number, share] : threads) {
    const auto thread = static_cast<std::uint32_t>(number == Intervals::thread ? 0 : number);
    share.paths.for_each(progress, [&](const Totals& totals, Details details) {
      add_thread(totals, std::move(details), thread, ns, by_path[totals.path]);
    });
    for (const auto& [peer, amounts] : share.traffic) {
      const auto [other, is_incoming] = peer;
      profile.traffic[is_incoming ? std::pair(other, rank) : std::pair(rank, other)] += amounts;
    }
  }
  profile.caveats.mismatched_ends = total_.mismatches.count;
  profile.caveats.first_mismatch = total_.mismatches.first;
  profile.caveats.omissions = total_.omissions;
  std::erase_if(profile.caveats.omissions, [](const auto& entry) { return entry.second <= 0; });
  model::add_to(profile.caveats.omissions, found.samples.omissions);
  if (found.gpu) attach(*found.gpu, by_path, profile);
  for (auto& [path, samples] : found.samples.samples) by_path[path].samples = std::move(samples);
  profile.frames = std::move(found.samples.frames);
  profile.caveats.dropped_samples = found.samples.dropped;
  keep_used(by_path, paths, profile);
  return profile;
}

}  // namespace sonde::core
