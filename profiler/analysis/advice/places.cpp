#include "analysis/advice/places.hpp"

#include <fmt/format.h>

#include <span>

#include "analysis/call_sites.hpp"
#include "analysis/kernel_names.hpp"

namespace sonde::analysis {
namespace {

using model::FrameKind;
using model::Place;

std::string text_of(const Blame::Share& share) {
  if (share.place.function.empty()) return share.what;
  return (share.what.empty() ? "" : share.what + " in ") + place_text(share.place);
}

/// CUPTI's threads decode the GPU's samples for Sonde.
bool is_of_cupti(const CallTree& tree, PathId sample) {
  for (; tree.kind(sample) == FrameKind::function; sample = tree.parent(sample)) {
    if (tree[sample].location.module.starts_with("libcupti")) return true;
  }
  return false;
}

}  // namespace

std::vector<Blame::Share> by_function(const Blame& lines) {
  std::vector<Blame::Share> functions;
  std::map<std::string, std::size_t> numbers;
  for (const Blame::Share& line : lines.ranked()) {
    const auto [number, is_new] = numbers.try_emplace(line.place.function, functions.size());
    if (is_new) functions.push_back({line.place, ""});
    functions[number->second].weight += line.weight;
  }
  std::ranges::stable_sort(functions, std::greater{}, &Blame::Share::weight);
  return functions;
}

std::string place_text(const Place& place) {
  const std::string line = place.location().line_text();
  return place.line > 0 ? fmt::format("{} ({})", place.function, line) : place.function + line;
}

void Blame::add(const Place& place, std::string_view what, double weight) {
  if (weight <= 0) return;
  Share& share = shares_[{place.function, place.file, place.line, place.offset, std::string(what)}];
  share = {place, std::string(what), share.weight + weight};
}

std::vector<Blame::Share> Blame::ranked() const {
  std::vector<Share> all;
  all.reserve(shares_.size());
  for (const auto& [key, share] : shares_) all.push_back(share);
  std::ranges::stable_sort(all, std::greater{}, &Share::weight);
  return all;
}

void Blame::settle(Verdict& verdict) const {
  std::vector<Share> all = ranked();
  if (all.empty()) return;
  double sum = 0;
  for (const Share& share : all) sum += share.weight;
  const bool is_spread = all[0].weight < 0.2 * sum;
  if (is_spread) all = by_function(*this);
  verdict.place = all[0].place;
  if (verdict.place.function.empty() || (!is_spread && all[0].weight > 0.9 * sum)) return;
  verdict.evidence += is_spread ? " The calls have many sites. By function:" : " By call site:";
  const std::size_t named = std::min<std::size_t>(all.size(), 3);
  for (std::size_t index = 0; index < named; ++index) {
    const Share& share = all[index];
    verdict.evidence +=
        fmt::format("{} {}, {:.0f}%", index == 0 ? "" : ";",
                    is_spread ? share.place.function : text_of(share), 100 * share.weight / sum);
  }
  verdict.evidence += named < all.size() ? fmt::format("; and {} more.", all.size() - named) : ".";
}

void for_each_sample(const Profile& profile, const NameTest& skipped,
                     const std::function<void(PathId, const Place&, double)>& visit) {
  const CallTree& tree = profile.tree;
  profile.column("sample_time").for_each([&](PathId path, model::Number ns) {
    if (tree.kind(path) != FrameKind::function || is_of_cupti(tree, path)) return;
    PathId row = path;
    while (!is_row(tree.kind(row))) row = tree.parent(row);
    if (is_call(tree.kind(row)) || tree.kind(row) == FrameKind::barrier) return;
    Place place = place_of(tree[users_frame(tree, path, skipped)]);
    place.offset = 0;  // the hottest instruction says nothing to a reader
    visit(row, place, static_cast<double>(ns));
  });
}

std::vector<Blame::Share> sampled_functions(const Profile& profile, const NameTest& skipped,
                                            const std::function<bool(PathId)>& counts) {
  Blame lines;
  for_each_sample(profile, skipped, [&](PathId row, const Place& place, double ns) {
    if (counts(row)) lines.add(place, "", ns);
  });
  return by_function(lines);
}

bool is_within(const CallTree& tree, PathId path, PathId top) {
  while (path > top) path = tree.parent(path);
  return path == top;
}

void add_hotspots(const Profile& profile, const std::vector<PathId>& places,
                  const NameTest& skipped, Summary& summary) {
  const CallTree& tree = profile.tree;
  for (PathId path = 1; path < tree.size(); ++path) {
    if (is_call(tree.kind(path)) && !is_call(tree.kind(tree.parent(path))) &&
        !tree[path].has(model::role::own))
      summary.add(places[path], "own_time", profile.wall_ns(path));
    if (tree.kind(path) == FrameKind::kernel)
      summary.add(summary.tree.add(root_path, tree[path]), "gpu_time",
                  profile.value(path, "gpu_time"));
  }
  for_each_sample(profile, skipped, [&](PathId row, const Place& place, double ns) {
    const PathId function = summary.tree.add(places[row], {FrameKind::function, place.function});
    const PathId line = summary.tree.add(function, {.kind = FrameKind::function,
                                                    .name = place.function,
                                                    .location = {"", place.file, place.line}});
    for (const PathId path : {function, line}) summary.add(path, "sample_time", ns);
  });
  profile.column("sample_time").for_each([&](PathId path, model::Number ns) {
    if (!is_of_cupti(tree, path)) summary.add(root_path, "sample_time", ns);
  });
}

std::vector<Hotspot> hotspots_of(const Summary& merged) {
  constexpr std::size_t most = 3;
  constexpr double least_share = 0.02;
  constexpr double least_sampled_ns = 1e8;  // 20 samples at the usual frequency
  const CallTree& tree = merged.tree;
  const KernelNames kernels(tree.frames(), advice_name_width);
  Blame gpu;
  Blame cuda;
  Blame mpi;
  Blame lines;
  for (PathId path = 1; path < tree.size(); ++path) {
    const model::Frame frame = tree[path];
    if (frame.kind == FrameKind::kernel) gpu.add({}, kernels[frame], merged.sum(path, "gpu_time"));
    if (is_call(frame.kind))
      (frame.kind == FrameKind::gpu_call ? cuda : mpi)
          .add(place_of(frame), frame.name, merged.sum(path, "own_time"));
    if (tree.kind(tree.parent(path)) == FrameKind::function)
      lines.add(place_of(frame), "", merged.sum(path, "sample_time"));
  }
  std::vector<Hotspot> found;
  const auto list = [&](std::string_view kind, const std::vector<Blame::Share>& shares,
                        double whole) {
    for (const Blame::Share& share : std::span(shares).first(std::min(most, shares.size()))) {
      if (share.weight >= least_share * whole)
        found.push_back({kind, text_of(share), share.weight / whole});
    }
  };
  const double run_ns = std::max(merged.sum(root_path, "time"), 1.0);
  list("GPU", gpu.ranked(), run_ns);
  list("CUDA", cuda.ranked(), run_ns);
  list("MPI", mpi.ranked(), run_ns);
  if (const double sampled_ns = merged.sum(root_path, "sample_time");
      sampled_ns >= least_sampled_ns)
    list("CPU", by_function(lines), sampled_ns);
  return found;
}

}  // namespace sonde::analysis
