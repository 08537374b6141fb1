#include "analysis/roofline.hpp"

#include "analysis/kernel_load.hpp"
#include "analysis/kernel_names.hpp"
#include "model/ceilings.hpp"

namespace sonde::analysis {
namespace {

using model::FrameKind;
using model::Roof;

struct Work {
  double bytes = 0;
  double fp32 = 0;
  double fp64 = 0;
  double pipe_ns = 0;  ///< of the busiest arithmetic pipe, where operations were not counted

  void operator+=(const Work& more) {
    *this = {bytes + more.bytes, fp32 + more.fp32, fp64 + more.fp64, pipe_ns + more.pipe_ns};
  }
};

/// The launches of a kernel that were read with counters stand for all, by their time.
Work counted_work(const Profile& profile, PathId kernel) {
  const double scale =
      profile.value(kernel, "gpu_time") / std::max(profile.value(kernel, "counted_ns"), 1.0);
  return {scale * profile.value(kernel, "dram_bytes"),
          scale * profile.value(kernel, "counted_fp32"),
          scale * profile.value(kernel, "counted_fp64")};
}

/// From the counters that were sampled while the kernel ran, in any region.
std::optional<Work> sampled_work(const Profile& profile, PathId kernel) {
  const inside::Kernel* samples = profile.insides.find(profile.tree[kernel]);
  if (samples == nullptr) return std::nullopt;
  const KernelLoad load({.counters = samples->counters,
                         .mixed_ns = samples->mixed_ns,
                         .overlapped_ns = samples->overlapped_ns},
                        profile.insides.device);
  const auto read = load.per_ns(inside::dram_read_bytes);
  const auto written = load.per_ns(inside::dram_written_bytes);
  if (!read || !written) return std::nullopt;
  const double ns = profile.value(kernel, "gpu_time");
  const auto& busy = load.demand.busy;
  return Work{.bytes = ns * (*read + *written),
              .pipe_ns = ns * std::max({busy[fp32_pipe], busy[fp64_pipe], busy[tensor_pipe]})};
}

/// The work at or below a row.
struct Subtree {
  Work declared;
  Work counted;
  double launches = 0;  ///< of kernels
  double kernel_ns = 0;
  double counted_ns = 0;
  bool is_all_timed = true;
  bool is_all_counted = true;  ///< each kernel had a launch that was read

  void operator+=(const Subtree& more) {
    declared += more.declared;
    counted += more.counted;
    launches += more.launches;
    kernel_ns += more.kernel_ns;
    counted_ns += more.counted_ns;
    is_all_timed = is_all_timed && more.is_all_timed;
    is_all_counted = is_all_counted && more.is_all_counted;
  }
};

class Plotter {
 public:
  explicit Plotter(const Profile& profile)
      : profile_(profile),
        tree_(profile.tree),
        cpu_(Roof::in(profile.metadata, "cpu")),
        gpu_(Roof::in(profile.metadata, "gpu")),
        summary_(profile) {
    summary_.tree = {};
  }

  Summary run() {
    model::Column<Subtree> below;
    for (PathId path = tree_.size(); path-- > 1;) {
      if (tree_.kind(path) == FrameKind::kernel) {
        below[path] = {{},
                       counted_work(profile_, path),
                       profile_.value(path, "launches"),
                       profile_.value(path, "gpu_time"),
                       profile_.value(path, "counted_ns"),
                       profile_.value(path, "untimed") == 0,
                       profile_.value(path, "counted") > 0};
      }
      if (const auto work = declared_by(path)) below[path].declared += *work;
      if (below.find(path) != nullptr) below[tree_.parent(path)] += Subtree(below[path]);
    }
    // The root has work of its own only from rows that a filter took out.
    const GpuWork launched = gpu_work_of(profile_);
    const std::map<PathId, KernelNames> kernels = kernels_by_region();
    for (const PathId row : tree_.rows()) {
      if (declared_by(row)) plot_region(row, below[row]);
      for (const PathId work : launched.get(row)) plot_gpu_work(work, kernels);
    }
    return std::move(summary_);
  }

 private:
  [[nodiscard]] std::optional<Work> declared_by(PathId row) const {
    const Work work{profile_.value(row, "bytes"), profile_.value(row, "fp32_flops"),
                    profile_.value(row, "fp64_flops")};
    return work.bytes + work.fp32 + work.fp64 > 0 ? std::optional(work) : std::nullopt;
  }

  void plot_region(PathId row, const Subtree& below) {
    const model::SourceStatus& gpu = profile_.caveats.gpu();
    const bool may_be_on_gpu = gpu.state == model::SourceStatus::unreported
                                   ? profile_.metadata.contains("gpu.driver")
                                   : !gpu.reason.empty();
    const std::string name = path_name(tree_, row);
    if (below.launches > 0) {
      const double busy =
          busy_ns(profile_, row, below.kernel_ns, below.counted_ns).value_or(below.kernel_ns);
      const double ns = below.is_all_timed ? std::min(below.kernel_ns, busy) : 0;
      if (below.is_all_counted) {
        plot({FrameKind::kernel, name, "GPU"}, below.counted, ns, gpu_);
      } else {
        plot({FrameKind::region, name, "GPU"}, below.declared, ns, gpu_);
      }
    } else if (may_be_on_gpu) {
      plot({FrameKind::region, name, "unknown"}, below.declared, 0, {});
    } else {
      plot({FrameKind::region, name, "CPU"}, below.declared,
           static_cast<double>(profile_.wall_ns(row)), cpu_);
    }
  }

  [[nodiscard]] PathId region_of(PathId work) const {
    const PathId row = tree_.parent(work);
    return tree_.kind(row) == FrameKind::gpu_call ? tree_.parent(row) : row;
  }

  /// A kernel's row names its region, so only the kernels of one region must be told apart.
  [[nodiscard]] std::map<PathId, KernelNames> kernels_by_region() const {
    std::map<PathId, std::vector<model::Frame>> frames;
    profile_.column("launches").for_each([&](PathId work, model::Number /*count*/) {
      if (profile_.has(work, "counted") || profile_.insides.find(tree_[work]) != nullptr)
        frames[region_of(work)].push_back(tree_[work]);
    });
    std::map<PathId, KernelNames> names;
    for (const auto& [region, kernels] : frames) names.try_emplace(region, kernels);
    return names;
  }

  void plot_gpu_work(PathId work, const std::map<PathId, KernelNames>& kernels) {
    const PathId region = region_of(work);
    constexpr double large_copy = 1e6;
    const auto named = [&](const std::string& what) {
      return region == root_path ? what : path_name(tree_, region) + ": " + what;
    };
    const model::Frame frame = tree_[work];
    const double ns = profile_.value(work, "gpu_time");
    if (profile_.value(work, "counted") > 0) {
      plot({FrameKind::kernel, named(kernels.at(region)[frame]), "GPU"},
           counted_work(profile_, work), ns, gpu_);
    } else if (const auto sampled = sampled_work(profile_, work)) {
      plot({FrameKind::kernel, named(kernels.at(region)[frame]), "GPU"}, *sampled, ns, gpu_);
    }
    const bool is_upload = frame.direction == model::Direction::to_device;
    const double bytes = profile_.value(work, "gpu_bytes");
    if (bytes < large_copy || profile_.value(work, "untimed") > 0 ||
        !(is_upload || frame.direction == model::Direction::to_host))
      return;
    plot({FrameKind::copy, named(is_upload ? "copies to the GPU" : "copies to the host"), "link"},
         {bytes}, ns, {is_upload ? gpu_.to_device : gpu_.to_host});
  }

  void plot(const model::Frame& frame, const Work& work, double ns, const Roof& roof) {
    const PathId path = summary_.tree.add(root_path, frame);
    summary_.add(path, "bytes", work.bytes);
    summary_.add(path, "flops", work.fp32 + work.fp64);
    if (ns > 0) summary_.add(path, "time", ns);
    if (roof.memory > 0) summary_.add(path, "memory_time", work.bytes / roof.memory);
    if ((work.fp32 > 0 && roof.fp32 == 0) || (work.fp64 > 0 && roof.fp64 == 0)) return;
    const auto least_ns = [](double flops, double peak) { return flops > 0 ? flops / peak : 0; };
    // The two precisions may run side by side, but no faster in all than the faster does alone.
    summary_.add(
        path, "compute_time",
        std::max({work.pipe_ns, least_ns(work.fp32, roof.fp32), least_ns(work.fp64, roof.fp64),
                  least_ns(work.fp32 + work.fp64, std::max(roof.fp32, roof.fp64))}));
  }

  const Profile& profile_;
  const CallTree& tree_;
  Roof cpu_;
  Roof gpu_;
  Summary summary_;
};

std::string bound_of(const RoofPoint& point, double share, bool is_link) {
  const bool is_compute = point.compute_share > point.memory_share;
  std::string nearer = is_link ? "link" : is_compute ? "compute" : "memory";
  // Declared work that passes its ceiling cannot have been held back by it.
  if (point.is_declared && share > ceiling_tolerance) return "unknown";
  if (share >= binding_share) return nearer;
  // The bytes that declared work really moved may put it nearer to the memory's ceiling.
  return is_link || (point.is_declared && is_compute) ? "unknown" : "nearer " + nearer;
}

}  // namespace

Summary roofline_of(const Profile& profile) { return Plotter(profile).run(); }

RoofPoint point_of(const Summary& summary, PathId path) {
  const auto mean = [&](MetricId metric) -> std::optional<double> {
    const auto stats = summary.find(path, metric);
    return stats ? std::optional(stats->mean()) : std::nullopt;
  };
  RoofPoint point;
  point.gigabytes = *mean("bytes") / 1e9;
  point.gigaflops = *mean("flops") / 1e9;
  point.is_declared = summary.tree.kind(path) == FrameKind::region;
  const auto ns = mean("time");
  if (!ns) return point;
  point.seconds = *ns / 1e9;
  const auto memory_ns = mean("memory_time");
  const auto compute_ns = mean("compute_time");
  point.memory_share = memory_ns.value_or(0) / *ns;
  point.compute_share = compute_ns.value_or(0) / *ns;
  if (memory_ns && compute_ns) {
    point.share = std::max(point.memory_share, point.compute_share);
    point.bound = bound_of(point, *point.share, summary.tree[path].source == "link");
  }
  return point;
}

}  // namespace sonde::analysis
