#include "analysis/tree.hpp"

#include "analysis/functions.hpp"
#include "model/lacks.hpp"

namespace sonde::analysis {
namespace {

using model::FrameKind;
namespace lack = model::lack;

struct GpuTime {
  double launches = 0;
  double untimed = 0;
  double ns = 0;

  void operator+=(GpuTime more) {
    *this = {launches + more.launches, untimed + more.untimed, ns + more.ns};
  }
};

GpuTime gpu_time_of(const Profile& profile, PathId work) {
  return {profile.value(work, "launches"), profile.value(work, "untimed"),
          profile.value(work, "gpu_time")};
}

class Summariser {
 public:
  explicit Summariser(const Profile& profile)
      : summary(profile),
        profile_(profile),
        tree_(profile.tree),
        places_(summary.add_rows(profile)) {}

  void add_times() {
    const std::vector<std::uint64_t> exclusive = exclusive_ns(profile_);
    for (const PathId row : tree_.rows()) {
      summary.add(places_[row], "time", profile_.wall_ns(row));
      summary.add(places_[row], "own_time", exclusive[row]);
      summary.add(places_[row], "thread_time", profile_.thread_ns(row));
      summary.add(places_[row], "threads", profile_.times.get(row).size());
    }
    if (!profile_.metadata.contains(lack::key)) return;
    const bool lacks_own_times = lack::in(profile_.metadata, lack::own_times);
    for (PathId row = 0; row < tree_.size(); ++row) {
      if (!is_row(tree_.kind(row))) continue;
      const PathId parent = tree_.parent(row);
      if (lacks_own_times && parent != root_path && exclusive[parent] == 0)
        summary.mark_unavailable(places_[parent], "own_time");
      if (!profile_.times.get(row).empty()) continue;
      for (const MetricId time : {MetricId("time"), {"own_time"}, {"thread_time"}})
        summary.mark_unavailable(places_[row], time);
    }
  }

  void add_metric(MetricId id) {
    const model::Metric& metric = profile_.metrics[id];
    const auto add = [&](PathId path, model::Number value) {
      if (!is_row(tree_.kind(path))) return;
      if (static_cast<double>(profile_.wall_ns(path)) < metric.least_ns)
        return summary.mark_unavailable(places_[path], id);
      summary.add(places_[path], id, value);
    };
    if (metric.extent == model::Extent::subtree) return inclusive(profile_, id).for_each(add);
    profile_.column(id).for_each([&](PathId path, model::Number value) {
      // In a table file the root is the whole run, and not the rows that a filter took out.
      if (path != root_path || !id.is_builtin()) add(path, value);
    });
  }

  void add_messages() {
    for (const PathId row : tree_.rows()) {
      model::Amounts all;
      for (const MetricId amount : {MetricId("sent"), {"received"}, {"collective"}}) {
        if (profile_.has(row, amount)) all += profile_.amounts(row, amount);
      }
      if (all.sizes.empty()) continue;
      summary.add(places_[row], "messages", all.count);
      summary.add(places_[row], "message_bytes", all.bytes);
      summary.add(places_[row], "smallest_message", all.sizes.least);
      summary.add(places_[row], "largest_message", all.sizes.most);
    }
  }

  void add_gpu() {
    if (!profile_.caveats.has_gpu_times()) {
      return summary.unavailable.insert(
          {"gpu_time", "own_gpu_time", "gpu_busy", "to_device", "to_host", "gpu_peak"});
    }
    if (profile_.column("launches").empty()) return;
    add_gpu_times("own_gpu_time", true, false);
    add_gpu_times("gpu_copy_time", false, true);
    add_gpu_times("own_gpu_copy_time", false, false);
    const model::Column<model::Number> counted_ns = inclusive(profile_, "counted_ns");
    add_gpu_times("gpu_time", true, true).for_each([&](PathId row, const GpuTime& below) {
      if (row == root_path) return;
      summary.mark_unavailable(places_[row], "gpu_busy");
      if (const auto busy =
              busy_ns(profile_, row, below.ns, static_cast<double>(counted_ns.get(row))))
        summary.add(places_[row], "gpu_busy", *busy);
    });
    for (PathId path = 1; path < tree_.size(); ++path) {
      if (tree_.kind(path) != FrameKind::copy || places_[path] == root_path) continue;
      using enum model::Direction;
      const model::Direction direction = tree_[path].direction;
      const double bytes = profile_.value(path, "gpu_bytes");
      if (direction == to_device) summary.add(places_[path], "to_device", bytes);
      if (direction == to_host) summary.add(places_[path], "to_host", bytes);
      if (direction == on_device) summary.add(places_[path], "on_device", bytes);
    }
  }

  /// `from` has the rows of the profile, under the same numbers.
  void add_kernels(const Profile& from, bool longest_first) {
    const std::vector<MetricId> measured = from.measured();
    const bool lacks_launches = lack::in(from.metadata, lack::launches);
    gpu_work_of(from).for_each([&](PathId row, std::vector<PathId> kernels) {
      if (longest_first && row == root_path) return;
      std::erase_if(kernels, [&](PathId work) {
        return from.tree.kind(work) != FrameKind::kernel || from.tree[work].name.empty();
      });
      const auto ns = [&](PathId kernel) {
        return longest_first ? from.value(kernel, "gpu_time") : 0;
      };
      std::ranges::stable_sort(kernels, std::greater{}, ns);
      for (const PathId kernel : kernels) {
        const PathId place = summary.tree.add(places_[row], from.tree.frame_id(kernel));
        summary.add(place, "visits", from.value(kernel, "launches"));
        if (lacks_launches) summary.mark_unavailable(place, "visits");
        add_gpu_time(place, "gpu_time", gpu_time_of(from, kernel));
        for (const MetricId metric : measured) {
          if (metric != "gpu_time" && from.has(kernel, metric))
            summary.add(place, metric, from.value(kernel, metric));
        }
      }
    });
  }

  /// Threads, modules and lines are left out, as table files have no place for them.
  void add_functions() {
    for (PathId path = 1; path < tree_.size(); ++path) {
      if (tree_.kind(path) != FrameKind::function) continue;
      places_[path] = summary.tree.add(places_[tree_.parent(path)],
                                       {FrameKind::function, function_name(tree_[path])});
      summary.add(places_[path], "samples", profile_.value(path, "samples"));
      summary.add(places_[path], "sample_time", profile_.value(path, "sample_time"));
    }
  }

  void mark_lacking() {
    const auto mark = [&](std::string_view word, std::initializer_list<MetricId> metrics) {
      if (lack::in(profile_.metadata, word)) summary.unavailable.insert(metrics);
    };
    mark(lack::calls, {"visits"});
    mark(lack::copied_bytes, {"to_device", "to_host"});
    mark(lack::details,
         {"shortest_visit", "longest_visit", "sent", "received", "collective", "message_bytes",
          "smallest_message", "largest_message", "host_peak", "gpu_peak"});
  }

  Summary summary;

 private:
  void add_gpu_time(PathId place, MetricId metric, const GpuTime& time) {
    if (time.launches == 0) return;
    if (time.untimed == time.launches) return summary.mark_unavailable(place, metric);
    summary.add(place, metric, time.ns);
  }

  /// Returns the sums by row.
  model::Column<GpuTime> add_gpu_times(MetricId metric, bool with_kernels, bool is_inclusive) {
    model::Column<GpuTime> sums;
    for (PathId path = tree_.size(); path-- > 1;) {
      const FrameKind kind = tree_.kind(path);
      if (is_gpu_work(kind) && (with_kernels || kind != FrameKind::kernel))
        sums[tree_.parent(path)] += gpu_time_of(profile_, path);
      if (sums.find(path) == nullptr) continue;
      const GpuTime sum = sums[path];
      add_gpu_time(places_[path], metric, sum);
      if (is_inclusive) sums[tree_.parent(path)] += sum;
    }
    return sums;
  }

  const Profile& profile_;
  const CallTree& tree_;
  std::vector<PathId> places_;
};

/// Each kernel is also below every row above the one that launched it.
Profile with_kernels_above(Profile profile) {
  const std::vector<MetricId> measured = profile.measured();
  GpuWork work = gpu_work_of(profile);
  for (PathId row = profile.tree.size(); row-- > 1;) {
    const PathId parent = profile.tree.parent(row);
    for (const PathId launched : std::vector(work.get(row))) {
      const PathId known = profile.tree.size();
      const PathId above = profile.tree.add(parent, profile.tree.frame_id(launched));
      if (above == known) work[parent].push_back(above);
      for (const MetricId metric : measured) {
        if (profile.has(launched, metric))
          profile.add(above, metric, profile.value(launched, metric));
      }
    }
  }
  return profile;
}

}  // namespace

Summary summarise(const Profile& profile, Kernels kernels, bool functions) {
  Summariser summariser(profile);
  summariser.add_times();
  for (const MetricId metric : profile.measured()) {
    const bool is_added_apart = metric == "left_open" || metric == "gpu_time" ||
                                metric == "gpu_busy" ||
                                (functions && (metric == "samples" || metric == "sample_time"));
    if (!is_added_apart) summariser.add_metric(metric);
  }
  summariser.add_messages();
  summariser.add_gpu();
  if (kernels == Kernels::own) summariser.add_kernels(profile, false);
  if (kernels == Kernels::below) summariser.add_kernels(with_kernels_above(profile), true);
  if (functions) summariser.add_functions();
  summariser.mark_lacking();
  return std::move(summariser.summary);
}

}  // namespace sonde::analysis
