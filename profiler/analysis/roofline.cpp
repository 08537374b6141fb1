#include "analysis/roofline.hpp"

#include "analysis/tree.hpp"
#include "model/ceilings.hpp"
#include "support/function_names.hpp"

namespace sonde::analysis {
namespace {

using model::Figure;
using model::Role;
using model::Roof;
using model::Row;
using model::Tally;

struct Work {
  double bytes = 0;
  double fp32 = 0;
  double fp64 = 0;

  void operator+=(const Work& more) {
    *this = {bytes + more.bytes, fp32 + more.fp32, fp64 + more.fp64};
  }
};

double real(std::uint64_t value) { return static_cast<double>(value); }

/// The launches of a kernel that were read with counters stand for all, by their time.
Work counted_work(const model::GpuTotals& kernel) {
  const double scale = real(kernel.ns) / std::max(real(kernel.counted_ns), 1.0);
  return {scale * real(kernel.dram_bytes), scale * real(kernel.fp32_flops),
          scale * real(kernel.fp64_flops)};
}

/// The work at or below a row.
struct Subtree {
  Work declared;
  Work counted;
  model::GpuTotals kernels;
  bool is_all_counted = true;  ///< each kernel had a launch that was read

  void add_own(const Row& row) {
    declared +=
        {row.tally(Tally::bytes), row.tally(Tally::fp32_flops), row.tally(Tally::fp64_flops)};
    for (const auto& [activity, totals] : row.gpu) {
      if (activity.kind == model::GpuKind::kernel)
        *this += {{}, counted_work(totals), totals, totals.counted > 0};
    }
  }

  void operator+=(const Subtree& more) {
    declared += more.declared;
    counted += more.counted;
    kernels += more.kernels;
    is_all_counted = is_all_counted && more.is_all_counted;
  }
};

class Plotter {
 public:
  explicit Plotter(const model::Profile& profile)
      : profile_(profile),
        cpu_(Roof::in(profile.metadata, "cpu")),
        gpu_(Roof::in(profile.metadata, "gpu")),
        sheet_(profile),
        lines_(sheet_) {
    for (std::size_t index = 1; index < profile.rows.size(); ++index) {
      const Row& row = profile.rows[index];
      tree_.entries.push_back({row.parent, Role::row, row.kind, row.name, "", false, {}});
    }
  }

  model::Sheet run() {
    const std::vector<Row>& rows = profile_.rows;
    std::vector<Subtree> below(rows.size());
    for (std::size_t index = rows.size(); index-- > 1;) {
      below[index].add_own(rows[index]);
      below[rows[index].parent] += below[index];
    }
    // The root has work of its own only from rows that a filter took out.
    for (std::size_t index = 1; index < rows.size(); ++index) {
      const Row& row = rows[index];
      if (row.tally(Tally::bytes) + row.tally(Tally::fp32_flops) + row.tally(Tally::fp64_flops) > 0)
        plot_region(index, below[index]);
      for (const auto& [activity, totals] : row.gpu) {
        plot_gpu_work(row.kind == model::RowKind::cuda_api ? row.parent : index, activity, totals);
      }
    }
    return std::move(sheet_);
  }

 private:
  void plot_region(std::size_t row, const Subtree& below) {
    const model::GpuTotals& kernels = below.kernels;
    const model::Caveats& caveats = profile_.caveats;
    const bool may_be_on_gpu = caveats.gpu_state == model::GpuState::not_requested
                                   ? profile_.metadata.contains("gpu.driver")
                                   : !caveats.gpu_problem.empty();
    const std::string path = path_of(tree_, row);
    if (kernels.count > 0) {
      const std::uint64_t busy = busy_ns(profile_.rows[row], kernels).value_or(kernels.ns);
      const double ns = kernels.untimed == 0 ? real(std::min(kernels.ns, busy)) : 0;
      if (below.is_all_counted) {
        plot(Role::kernel, path, "GPU", below.counted, ns, gpu_);
      } else {
        plot(Role::row, path, "GPU", below.declared, ns, gpu_);
      }
    } else if (may_be_on_gpu) {
      plot(Role::row, path, "unknown", below.declared, 0, {});
    } else {
      plot(Role::row, path, "CPU", below.declared, real(profile_.rows[row].wall_ns()), cpu_);
    }
  }

  void plot_gpu_work(std::size_t region, const model::GpuActivity& activity,
                     const model::GpuTotals& totals) {
    using model::Direction;
    constexpr std::uint64_t large_copy = 1'000'000;
    const auto named = [&](const std::string& what) {
      return region == 0 ? what : path_of(tree_, region) + ": " + what;
    };
    if (totals.counted > 0) {
      const std::string kernel = support::bare_name(activity.kernel);
      plot(Role::kernel, named(kernel.substr(kernel.rfind(':') + 1)), "GPU", counted_work(totals),
           real(totals.ns), gpu_);
    }
    const bool is_upload = activity.direction == Direction::to_device;
    if (totals.bytes < large_copy || totals.untimed > 0 ||
        !(is_upload || activity.direction == Direction::to_host))
      return;
    plot(Role::part, named(is_upload ? "copies to the GPU" : "copies to the host"), "link",
         {real(totals.bytes)}, real(totals.ns), {is_upload ? gpu_.to_device : gpu_.to_host});
  }

  void plot(Role role, const std::string& name, const char* device, const Work& work, double ns,
            const Roof& roof) {
    const std::size_t entry = lines_.at(0, role, name, device);
    sheet_.add(entry, Figure::bytes, work.bytes);
    sheet_.add(entry, Figure::flops, work.fp32 + work.fp64);
    if (ns > 0) sheet_.add(entry, Figure::time, ns);
    if (roof.memory > 0) sheet_.add(entry, Figure::memory_time, work.bytes / roof.memory);
    if ((work.fp32 > 0 && roof.fp32 == 0) || (work.fp64 > 0 && roof.fp64 == 0)) return;
    const auto least_ns = [](double flops, double peak) { return flops > 0 ? flops / peak : 0; };
    // The two precisions may run side by side, but no faster in all than the faster does alone.
    sheet_.add(entry, Figure::compute_time,
               std::max({least_ns(work.fp32, roof.fp32), least_ns(work.fp64, roof.fp64),
                         least_ns(work.fp32 + work.fp64, std::max(roof.fp32, roof.fp64))}));
  }

  const model::Profile& profile_;
  Roof cpu_;
  Roof gpu_;
  model::Sheet tree_;
  model::Sheet sheet_;
  model::Lines lines_;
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

model::Sheet roofline_of(const model::Profile& profile) { return Plotter(profile).run(); }

RoofPoint point_of(const model::Entry& entry) {
  const auto mean = [&](Figure figure) -> std::optional<double> {
    const model::Spread* spread = entry.find(figure);
    return spread != nullptr ? std::optional(spread->sum / spread->ranks) : std::nullopt;
  };
  RoofPoint point;
  point.gigabytes = *mean(Figure::bytes) / 1e9;
  point.gigaflops = *mean(Figure::flops) / 1e9;
  point.is_declared = entry.role == Role::row;
  const auto ns = mean(Figure::time);
  if (!ns) return point;
  point.seconds = *ns / 1e9;
  const auto memory_ns = mean(Figure::memory_time);
  const auto compute_ns = mean(Figure::compute_time);
  point.memory_share = memory_ns.value_or(0) / *ns;
  point.compute_share = compute_ns.value_or(0) / *ns;
  if (memory_ns && compute_ns) {
    point.share = std::max(point.memory_share, point.compute_share);
    point.bound = bound_of(point, *point.share, entry.detail == "link");
  }
  return point;
}

}  // namespace sonde::analysis
