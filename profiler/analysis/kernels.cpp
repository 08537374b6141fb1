// A summary of kernels has a path for each kernel, with one below it for each of its call sites;
// a path for each class of copies; and one for the memsets.
#include "analysis/kernels.hpp"

#include "model/lacks.hpp"
#include "support/numbers.hpp"

namespace sonde::analysis {
namespace {

using model::Frame;
using model::FrameKind;
namespace lack = model::lack;
namespace launch = model::launch;

/// The functions on the way to a call's site, without the helpers below the site.
std::string callers_of(const CallTree& tree, PathId call) {
  std::string text;
  for (PathId at = tree.parent(call); tree.kind(at) == FrameKind::caller; at = tree.parent(at)) {
    if (text.empty() && tree[at].name != tree[call].location.function) continue;
    text.insert(0, text.empty() ? "" : " > ").insert(0, tree[at].name);
  }
  return text;
}

/// Gathers the GPU work of a profile into a flat one.
class Flattener {
 public:
  explicit Flattener(const Profile& profile)
      : flat{profile, {}, {}, {}}, profile_(profile), measured_(profile.measured()) {
    flat.tree = {};
    for (std::size_t memory = 0; memory < launch::memory_names.size(); ++memory) {
      for (std::size_t size = 0; size < launch::size_classes.size(); ++size) {
        if (const auto count = profile.metrics.find(launch::of_copies(memory, size, "count").name))
          classes_.push_back({memory, size, *count});
      }
    }
  }

  void add_kernel(PathId work) {
    const CallTree& tree = profile_.tree;
    const PathId kernel = flat.tree.add(root_path, tree[work]);
    add_values(work, kernel);
    const PathId call = tree.parent(work);
    if (!tree[call].location.is_call_site()) return;
    const std::string callers = callers_of(tree, call);
    add_values(work, flat.tree.add(kernel, {.kind = FrameKind::group,
                                            .name = callers,
                                            .location = tree[call].location}));
  }

  /// A class of copies has its memory as its name, and the index of its size as its detail.
  void add_copies(PathId work) {
    const Frame copy = profile_.tree[work];
    const auto place = [&](std::string_view memory, std::string_view size) {
      return flat.tree.add(
          root_path,
          {.kind = FrameKind::copy, .name = memory, .direction = copy.direction, .detail = size});
    };
    bool has_classes = false;
    for (const auto& [memory, size, count] : classes_) {
      if (!profile_.has(work, count)) continue;
      has_classes = true;
      const PathId path = place(launch::memory_names.at(memory), std::to_string(size));
      for (const auto& [sum, metric] : {std::pair{"count", MetricId("launches")},
                                        {"ns", MetricId("gpu_time")},
                                        {"bytes", MetricId("gpu_bytes")},
                                        {"untimed", MetricId("untimed")}}) {
        const auto id = profile_.metrics.find(launch::of_copies(memory, size, sum).name);
        flat.add(path, metric, id ? profile_.value(work, *id) : 0);
      }
    }
    if (!has_classes)
      add_values(work, place(copy.has(model::role::pageable) ? "pageable" : "", ""));
  }

  void add_values(PathId from, PathId to) {
    for (const MetricId metric : measured_) {
      if (profile_.has(from, metric)) flat.add(to, metric, profile_.column(metric).get(from));
    }
  }

  Profile flat;

 private:
  struct Class {
    std::size_t memory;
    std::size_t size;
    MetricId count;
  };

  const Profile& profile_;
  std::vector<MetricId> measured_;
  std::vector<Class> classes_;  ///< that the profile has
};

/// Reads the figures of the paths of a summary of kernels.
class Reader {
 public:
  explicit Reader(const Summary& summary) : summary_(summary) {}

  /// The sums of several paths have no figures of single launches.
  [[nodiscard]] Launches sums_of(std::span<const PathId> paths, double all_ns = 0) const {
    double count = 0;
    double untimed = 0;
    double ns = 0;
    bool lacks_count = false;
    Launches found;
    for (const PathId path : paths) {
      const model::RankStats launches = stats(path, "launches");
      count += launches.sum;
      untimed += summary_.sum(path, "untimed");
      ns += summary_.sum(path, "gpu_time");
      found.ranks = std::max(found.ranks, launches.ranks);
      const bool is_kernel = summary_.tree.kind(path) == FrameKind::kernel;
      lacks_count = lack::in(summary_.metadata, is_kernel ? lack::launches : lack::calls);
    }
    if (!lacks_count) found.count = count;
    if (untimed < count || paths.empty()) found.ns = ns;
    if (untimed < count && !lacks_count) found.mean_ns = ns / (count - untimed);
    if (found.ns && all_ns > 0) found.share = ns / all_ns;
    return found;
  }

  [[nodiscard]] Launches launches_of(PathId path, double all_ns) const {
    Launches found = sums_of({&path, 1}, all_ns);
    for (std::size_t figure = 0; figure < launch::figure_count; ++figure) {
      const model::RankStats least = stats(path, launch::least(figure));
      const model::RankStats most = stats(path, launch::most(figure));
      if (least.ranks > 0 && most.ranks > 0) found.figures.at(figure) = {least.min, most.max};
    }
    if (const auto& spread = found.figures[launch::occupancy]) {
      const double by_time = stats(path, launch::occupancy_by_time()).sum;
      const double mean = found.ns > 0.0 ? by_time / found.ns.value_or(1) : 0;
      found.occupancy = std::max(spread->least, std::min(mean, spread->most));
    }
    for (std::size_t limit = 0; limit < launch::limit_names.size(); ++limit) {
      if (stats(path, launch::limited_by(limit)).max > 0)
        found.limits.push_back(launch::limit_names.at(limit));
    }
    return found;
  }

  [[nodiscard]] Copies copies_of(PathId path, double all_ns) const {
    const Frame frame = summary_.tree[path];
    Copies found{sums_of({&path, 1}, all_ns),
                 frame.direction,
                 std::string(frame.name == "unknown" ? "" : frame.name),
                 support::number_in<std::size_t>(frame.detail),
                 {},
                 {}};
    if (lack::in(summary_.metadata, lack::copied_bytes)) return found;
    found.bytes = summary_.sum(path, "gpu_bytes");
    if (summary_.sum(path, "untimed") == 0 && found.ns > 0.0)
      found.bytes_per_ns = *found.bytes / found.ns.value_or(1);
    return found;
  }

 private:
  [[nodiscard]] model::RankStats stats(PathId path, MetricId metric) const {
    return summary_.find(path, metric).value_or(model::RankStats{});
  }
  [[nodiscard]] model::RankStats stats(PathId path, const model::Metric& metric) const {
    const auto id = summary_.metrics.find(metric.name);
    return id ? stats(path, *id) : model::RankStats{};
  }

  const Summary& summary_;
};

}  // namespace

Summary summarise_kernels(const Profile& profile, Callers shown, const NameTest& skipped) {
  const Profile view = with_callers(profile, shown, skipped);
  // A filter hands the work of the rows that it does not include to the root.
  const bool has_inclusions = view.metadata.contains("opts:include_regions") ||
                              view.metadata.contains("opts:include_branches");
  Flattener flattener(view);
  Profile& flat = flattener.flat;
  for (PathId path = 1; path < view.tree.size(); ++path) {
    if (has_inclusions && view.tree.parent(path) == root_path) continue;
    const FrameKind kind = view.tree.kind(path);
    if (kind == FrameKind::kernel) flattener.add_kernel(path);
    if (kind == FrameKind::copy) flattener.add_copies(path);
    if (kind == FrameKind::memset) flattener.add_values(path, flat.tree.add(root_path, {kind}));
  }
  flat.times[root_path] = view.times.get(root_path);
  Summary summary(flat);
  summary.tree = flat.tree;
  summary.insides = std::move(flat.insides);
  for (const MetricId metric : flat.measured()) {
    flat.column(metric).for_each(
        [&](PathId path, model::Number value) { summary.add(path, metric, value); });
  }
  return summary;
}

KernelTable kernel_table(const Summary& summary, std::size_t name_width) {
  const CallTree& tree = summary.tree;
  const Reader reader(summary);
  std::map<FrameKind, std::vector<PathId>> paths;
  for (PathId path = 1; path < tree.size(); ++path) paths[tree.kind(path)].push_back(path);
  KernelTable table{{},
                    {},
                    reader.sums_of(paths[FrameKind::kernel]),
                    reader.sums_of(paths[FrameKind::copy]),
                    reader.sums_of(paths[FrameKind::memset])};

  const double kernel_ns = table.all_kernels.ns.value_or(0);
  model::Column<std::vector<LaunchSite>> sites;
  for (const PathId path : paths[FrameKind::group]) {
    const auto [module, file, line, offset, function] = tree[path].location;
    sites[tree.parent(path)].push_back({reader.launches_of(path, kernel_ns),
                                        {std::string(function), std::string(file), line, offset},
                                        std::string(tree[path].name)});
  }
  const KernelNames names(tree.frames(), name_width);
  for (const PathId path : paths[FrameKind::kernel]) {
    const Frame frame = tree[path];
    std::ranges::stable_sort(sites[path], std::greater{}, &LaunchSite::ns);
    table.kernels.push_back({reader.launches_of(path, kernel_ns),
                             names[frame],
                             std::string(frame.name),
                             std::string(frame.detail),
                             std::move(sites[path]),
                             false,
                             {}});
    if (const model::inside::Kernel* inside = summary.insides.find(frame))
      table.kernels.back().load.emplace(*inside, summary.insides.device);
  }
  std::ranges::sort(table.kernels, [](const Kernel& a, const Kernel& b) {
    return std::tie(b.ns, a.name) < std::tie(a.ns, b.name);
  });

  for (const PathId path : paths[FrameKind::copy])
    table.copies.push_back(reader.copies_of(path, table.all_copies.ns.value_or(0)));
  std::ranges::sort(table.copies, {}, [](const Copies& one) {
    return std::tie(one.direction, one.memory, one.size_class);
  });
  return table;
}

KernelTable kernel_table(std::span<const Profile> ranks, const NameTest& skipped) {
  Summary all = summarise_kernels(ranks[0], Callers::sites, skipped);
  for (const Profile& rank : ranks.subspan(1))
    all.merge(summarise_kernels(rank, Callers::sites, skipped));
  return kernel_table(all);
}

void fold_kernels(KernelTable& table, double min_share, std::size_t kept) {
  std::vector<Kernel>& kernels = table.kernels;
  while (kept < kernels.size() && kernels[kept].share.value_or(0) >= min_share) ++kept;
  if (kept + 1 >= kernels.size()) return;
  Kernel folded;
  folded.name = "(" + std::to_string(kernels.size() - kept) + " other kernels)";
  folded.is_folded = true;
  bool is_timed = true;
  for (const Kernel& kernel : std::span(kernels).subspan(kept)) {
    for (const auto sum : {&Launches::count, &Launches::ns, &Launches::share}) {
      if (const auto& value = kernel.*sum) folded.*sum = (folded.*sum).value_or(0) + *value;
    }
    folded.ranks = std::max(folded.ranks, kernel.ranks);
    is_timed = is_timed && kernel.ns;
  }
  if (is_timed && folded.ns && folded.count) folded.mean_ns = *folded.ns / *folded.count;
  kernels.resize(kept);
  kernels.push_back(std::move(folded));
}

}  // namespace sonde::analysis
