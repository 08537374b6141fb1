#include "core/recording.hpp"

#include <cmath>
#include <numeric>

#include "core/call_sites.hpp"

namespace sonde::core {
namespace {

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

class Builder final : public ProfileBuilder {
 public:
  explicit Builder(const PathTable& paths) : paths_(paths) {}

  /// Gives the used paths their rows, in the order first visited by whichever thread.
  void add_rows(const std::vector<bool>& is_used) {
    // Usually all paths are used, and a copy of the table is far quicker than to intern them again.
    if (std::ranges::count(is_used, false) == 0 && !paths_.has_sites())
      paths_.copy_to(profile.tree);
    if (profile.tree.size() != is_used.size()) profile.tree = {};  // a thread has added a path
    places_.resize(profile.tree.size());
    std::iota(places_.begin(), places_.end(), root_path);
    for (PathId path = profile.tree.size(); path < is_used.size(); ++path) {
      if (is_used[path]) place_of(path);
    }
  }

  PathId place_of(PathId recorded) override {
    if (recorded >= places_.size()) places_.resize(paths_.size());
    std::vector<PathId> missing;
    for (PathId path = recorded; path != root_path && places_[path] == root_path;
         path = paths_.parent(path))
      missing.push_back(path);
    for (; !missing.empty(); missing.pop_back()) {
      const PathId path = missing.back();
      const Step step = paths_.step(path);
      PathId above = places_[step.parent];
      if (step.type.site != no_site) {
        for (const model::Frame& caller : active.call_sites.load()->callers(step.type.site))
          above = profile.tree.add(above, caller);
      }
      places_[path] = profile.tree.add(above, paths_.frame(path));
    }
    return places_[recorded];
  }

  void add_peaks(PathId row, const Peaks& peaks) {
    profile.add_unless_zero(row, "host_peak", peaks[of_host]);
    profile.add_unless_zero(row, "gpu_peak", peaks[of_gpu]);
  }

  [[nodiscard]] std::uint64_t ns(auto ticks) const {
    return static_cast<std::uint64_t>(std::llround(static_cast<double>(ticks) * ns_per_tick_));
  }

  void add_thread(std::uint32_t thread, const Totals& totals, Details details) {
    const PathId row = place_of(totals.path);
    const std::uint64_t spent = ns(totals.ticks);
    profile.add_time(row, thread, spent);
    profile.add_unless_zero(row, "visits", totals.visits);
    profile.add_unless_zero(row, "iterations", details.iterations);
    if (totals.left_open) profile.add(row, "left_open", 1);
    add_peaks(row, details.peaks);
    for (const auto& [metric, amounts] : details.amounts) profile.add(row, metric, amounts);
    for (const auto& [metric, sum] : details.sums) profile.add(row, metric, sum);
    for (model::Block& block : details.blocks) block.ns = ns(block.ns);
    if (!details.blocks.empty()) merge_series(profile.blocks[row], std::move(details.blocks));
    if (totals.visits == 0 || totals.visit_ticks.empty()) return;
    // A visit that spans a stop was longer than what was measured of it.
    profile.add(row, "shortest_visit", std::min(ns(totals.visit_ticks.least), spent));
    profile.add(row, "longest_visit", std::min(ns(totals.visit_ticks.most), spent));
  }

 private:
  const PathTable& paths_;
  const double ns_per_tick_ = Clock::ns_per_tick();
  std::vector<PathId> places_;
};

}  // namespace

model::Profile Recording::profile(const PathTable& paths, const model::Metrics& metrics, int rank,
                                  const std::function<void(ProfileBuilder&)>& collect) const {
  if (is_spoiled) throw std::bad_alloc();
  Builder builder(paths);
  model::Profile& profile = builder.profile;
  profile.rank = rank;
  profile.metrics = metrics;
  profile.caveats = caveats;
  for (auto& [source, status] : profile.caveats.sources)
    std::erase_if(status.omissions, [](const auto& entry) { return entry.second <= 0; });
  profile.add_time(root_path, 0, builder.ns(progress.elapsed));
  builder.add_peaks(root_path, peaks);

  std::vector<bool> is_used(paths.size());
  for (const auto& [number, share] : threads) {
    share.paths.for_each(progress, [&](const Totals& totals, const Details& /*details*/) {
      for (PathId path = totals.path; !is_used[path]; path = paths.parent(path))
        is_used[path] = true;
    });
  }
  builder.add_rows(is_used);
  for (const auto& [number, share] : threads) {
    const auto thread = static_cast<std::uint32_t>(number == Intervals::thread ? 0 : number);
    share.paths.for_each(progress, std::bind_front(&Builder::add_thread, &builder, thread));
    for (const auto& [peer, amounts] : share.traffic) {
      const auto [other, is_incoming] = peer;
      profile.traffic[is_incoming ? std::pair(other, rank) : std::pair(rank, other)] += amounts;
    }
  }
  for (const auto& [place, sum] : metered)
    profile.add(builder.place_of(place.first), place.second, sum);
  collect(builder);
  profile.time_callers();
  return std::move(profile);
}

}  // namespace sonde::core
