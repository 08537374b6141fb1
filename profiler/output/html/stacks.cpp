// The data of the flame graph and the bottom-up view, which stacks.js describes.
#include <utility>

#include "analysis/functions.hpp"
#include "analysis/kernel_names.hpp"
#include "output/html/data.hpp"

namespace sonde::output::html {
namespace {

using model::CallTree;
using model::Combine;
using model::Frame;
using model::FrameKind;

/// Adds a sampled function without its line, so that it is one frame wherever its samples fell.
model::FrameId intern_function(const Frame& frame, model::Roles roles, CallTree& tree) {
  return tree.intern({.kind = FrameKind::function,
                      .name = analysis::function_name(frame),
                      .roles = roles,
                      .location = {frame.location.module}});
}

Members names_of(const Frame& frame, std::string_view short_name) {
  Members members{{"name", text(short_name)}, {"module", text(frame.location.module)}};
  if (short_name != frame.title()) members.emplace_back("full", text(frame.title()));
  return members;
}

std::string data_of(const Frame& frame, const analysis::KernelNames& kernels) {
  Members members =
      names_of(frame, frame.kind == FrameKind::function ? analysis::brief_function_name(frame.name)
                                                        : kernels[frame]);
  members.emplace_back("kind", text(kind_name(frame)));
  if (frame.has(model::role::library)) members.emplace_back("isLibrary", "true");
  if (frame.has(model::role::inlined)) members.emplace_back("isInlined", "true");
  if (frame.location.is_call_site()) members.emplace_back("site", place_of(frame.location));
  return json_object(members);
}

/// Whether a path's value is at least that of any path below it, so that their boxes nest.
bool nests(const model::Metric& metric) {
  return metric.combine == Combine::sum ||
         (metric.combine == Combine::max && metric.extent == model::Extent::subtree);
}

/// The paths of all ranks in one tree. Samples are below their region, whatever their thread and
/// the call that they fell in: their own frames tell that call.
class Stacks {
 public:
  explicit Stacks(const CallTree& rows) : tree_(rows), shared_(rows.size()) {}

  void add(const Profile& view) {
    const std::vector<PathId> places = add_paths(view.tree);
    const std::vector<std::uint64_t> own_ns = analysis::exclusive_ns(view);
    model::Column<double>& host = values_["time"];
    for (PathId path = 0; path < own_ns.size(); ++path) {
      if (own_ns[path] > 0) host[places[path]] += static_cast<double>(own_ns[path]);
    }
    for (const MetricId id : view.measured()) {
      const model::Metric& metric = view.metrics[id];
      if (metric.title.empty() || !nests(metric)) continue;
      model::Column<double>& values = values_[id.is_builtin() ? id : metrics_.add(metric)];
      view.column(id).for_each([&](PathId path, model::Number value) {
        // A meter says little of a short row, whose share goes to the rows around it.
        while (metric.least_ns > 0 && path != root_path &&
               static_cast<double>(view.wall_ns(path)) < metric.least_ns)
          path = view.tree.parent(path);
        double& all = values[places[path]];
        const auto more = static_cast<double>(value);
        all = metric.combine == Combine::max ? std::max(all, more) : all + more;
      });
    }
    ++ranks_;
  }

  void append_to(std::string& page) const {
    std::vector<Frame> launched;
    for (PathId path = shared_; path < tree_.size(); ++path) {
      if (tree_.kind(path) == FrameKind::kernel) launched.push_back(tree_[path]);
    }
    const analysis::KernelNames kernels(launched);
    std::map<model::FrameId, std::size_t> numbers;
    std::string frames = "[";
    page += R"({"paths":[)";
    for (PathId path = shared_; path < tree_.size(); ++path) {
      const auto [frame, is_new] = numbers.emplace(tree_.frame_id(path), numbers.size());
      if (is_new) separated(frames) += data_of(tree_[path], kernels);
      append(separated(page), "{},{}", tree_.parent(path), frame->second);
    }
    page.append(R"(],"frames":)").append(frames).append(R"(],"metrics":[)");
    for (const auto& [id, values] : values_) append_metric(id, values, page);
    page += "]}";
  }

 private:
  std::vector<PathId> add_paths(const CallTree& all) {
    std::vector<PathId> places(all.size());
    std::vector<PathId> regions(all.size());  // the place of the path above any callers and calls
    std::vector<model::FrameId> frames(all.frames().size());  // 0 until it is needed
    for (PathId path = 1; path < all.size(); ++path) {
      const PathId parent = all.parent(path);
      const FrameKind kind = all.kind(path);
      if (kind == FrameKind::thread) {
        places[path] = regions[parent];
      } else if (is_shared(places[parent], all, path)) {
        places[path] = path;
      } else {
        model::FrameId& frame = frames[all.frame_id(path)];
        if (frame == 0) {
          const Frame theirs = all[path];
          frame = kind == FrameKind::function ? intern_function(theirs, theirs.roles, tree_)
                                              : tree_.intern(theirs);
        }
        places[path] = tree_.add(places[parent], frame);
      }
      const bool is_of_call = kind == FrameKind::caller || is_call(kind);
      regions[path] = is_of_call ? regions[parent] : places[path];
    }
    return places;
  }

  /// The rows began as those of the first rank, with its numbers for the frames that it measured.
  /// Testing that spares a large profile the indices of its frames and paths.
  [[nodiscard]] bool is_shared(PathId above, const CallTree& all, PathId path) const {
    return ranks_ == 0 && path < shared_ && tree_.parent(path) == above &&
           tree_.frame_id(path) == all.frame_id(path) && all.kind(path) == FrameKind::region;
  }

  void append_metric(MetricId id, const model::Column<double>& values, std::string& page) const {
    const model::Metric& metric = metrics_[id];
    const bool is_peak = metric.combine == Combine::max;
    append(separated(page),
           R"({{"name":{},"title":{},"unit":{},"isPeak":{},"mayBeInclusive":{},"values":[)",
           text(metric.name), text(id == "time" ? "Host time" : metric.title), text(metric.unit),
           is_peak, !id.is_builtin() && metric.extent == model::Extent::visit);
    PathId last = 0;
    values.for_each([&](PathId path, double value) {
      if (value > 0)
        separated(page)
            .append(std::to_string(path - std::exchange(last, path)))
            .append(",")
            .append(number(is_peak ? value : value / ranks_));
    });
    page += "]}";
  }

  CallTree tree_;
  PathId shared_;  ///< the paths below this number are rows of the table of regions
  int ranks_ = 0;
  model::Metrics metrics_;
  std::map<MetricId, model::Column<double>> values_;
};

}  // namespace

void append_stacks(Ranks ranks, const CallTree& rows, const Options& options, std::string& page) {
  Stacks stacks(rows);
  for_each_view(ranks, analysis::Callers::paths, options,
                [&](const Profile& view) { stacks.add(view); });
  stacks.append_to(page);
}

std::string functions_of(Ranks ranks) {
  Summary all;
  for (const Profile& profile : ranks) {
    profile.column("samples").for_each([&](PathId path, model::Number count) {
      const PathId function =
          all.tree.add(root_path, intern_function(profile.tree[path], 0, all.tree));
      all.add(function, "samples", count);
      all.add(function, "sample_time", profile.value(path, "sample_time"));
    });
  }
  std::string list = "[";
  for (PathId function = 1; function < all.tree.size(); ++function) {
    const Frame frame = all.tree[function];
    Members members = names_of(frame, analysis::brief_function_name(frame.name));
    members.emplace_back("count", number(all.sum(function, "samples")));
    members.emplace_back("time", number(all.sum(function, "sample_time")));
    separated(list) += json_object(members);
  }
  return list + ']';
}

}  // namespace sonde::output::html
