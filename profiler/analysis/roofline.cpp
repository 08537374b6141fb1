#include "analysis/roofline.hpp"

#include "analysis/tree.hpp"
#include "model/ceilings.hpp"
#include "support/function_names.hpp"

namespace sonde::analysis {
namespace {

using model::Figure;
using model::Roof;
using model::Row;
using model::Tally;

struct Work {
  double bytes = 0;
  double fp32 = 0;
  double fp64 = 0;
};

double real(std::uint64_t value) { return static_cast<double>(value); }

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
      tree_.entries.push_back({row.parent, model::Role::row, row.kind, row.name, "", false, {}});
    }
  }

  model::Sheet run() {
    const std::vector<Row>& rows = profile_.rows;
    std::vector<Work> declared(rows.size());
    std::vector<model::GpuTotals> kernels(rows.size());
    for (std::size_t index = rows.size(); index-- > 1;) {
      const Row& row = rows[index];
      const Work own{row.tally(Tally::bytes), row.tally(Tally::fp32_flops),
                     row.tally(Tally::fp64_flops)};
      add(declared[row.parent], add(declared[index], own));
      kernels[row.parent] += kernels[index] +=
          total(row.gpu, [](const auto& work) { return work.kind == model::GpuKind::kernel; });
    }
    // The root has work of its own only from rows that a filter took out.
    for (std::size_t index = 1; index < rows.size(); ++index) {
      const Row& row = rows[index];
      if (row.tally(Tally::bytes) + row.tally(Tally::fp32_flops) + row.tally(Tally::fp64_flops) > 0)
        plot_region(index, declared[index], kernels[index]);
      for (const auto& [activity, totals] : row.gpu) {
        plot_gpu_work(row.kind == model::RowKind::cuda_api ? row.parent : index, activity, totals);
      }
    }
    return std::move(sheet_);
  }

 private:
  static const Work& add(Work& sum, const Work& more) {
    return sum = {sum.bytes + more.bytes, sum.fp32 + more.fp32, sum.fp64 + more.fp64};
  }

  void plot_region(std::size_t row, const Work& work, const model::GpuTotals& kernels) {
    const model::Caveats& caveats = profile_.caveats;
    const bool may_be_on_gpu = caveats.gpu_state == model::GpuState::not_requested
                                   ? profile_.metadata.contains("gpu.driver")
                                   : !caveats.gpu_problem.empty();
    const std::string path = path_of(tree_, row);
    if (kernels.count > 0) {
      plot(path, "GPU", work,
           kernels.untimed == 0
               ? real(std::min(kernels.ns, profile_.rows[row].gpu_busy_ns.value_or(kernels.ns)))
               : 0,
           gpu_);
    } else if (may_be_on_gpu) {
      plot(path, "unknown", work, 0, {});
    } else {
      plot(path, "CPU", work, real(profile_.rows[row].wall_ns()), cpu_);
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
      // The launches that were read stand for all, by their time.
      const double scale = real(totals.ns) / std::max(real(totals.counted_ns), 1.0);
      const std::string kernel = support::bare_name(activity.kernel);
      plot(named(kernel.substr(kernel.rfind(':') + 1)), "GPU",
           {scale * real(totals.dram_bytes), scale * real(totals.fp32_flops),
            scale * real(totals.fp64_flops)},
           real(totals.ns), gpu_);
    }
    const bool is_upload = activity.direction == Direction::to_device;
    if (totals.bytes < large_copy || totals.untimed > 0 ||
        !(is_upload || activity.direction == Direction::to_host))
      return;
    plot(named(is_upload ? "copies to the GPU" : "copies to the host"), "link",
         {real(totals.bytes)}, real(totals.ns), {is_upload ? gpu_.to_device : gpu_.to_host});
  }

  void plot(const std::string& name, const char* device, const Work& work, double ns,
            const Roof& roof) {
    const std::size_t entry = lines_.at(0, model::Role::row, name, device);
    sheet_.add(entry, Figure::bytes, work.bytes);
    sheet_.add(entry, Figure::flops, work.fp32 + work.fp64);
    if (ns > 0) sheet_.add(entry, Figure::time, ns);
    if (roof.memory == 0 || (work.fp32 > 0 && roof.fp32 == 0) || (work.fp64 > 0 && roof.fp64 == 0))
      return;
    sheet_.add(entry, Figure::memory_time, work.bytes / roof.memory);
    sheet_.add(entry, Figure::compute_time,
               std::max(work.fp32 > 0 ? work.fp32 / roof.fp32 : 0,
                        work.fp64 > 0 ? work.fp64 / roof.fp64 : 0));
  }

  const model::Profile& profile_;
  Roof cpu_;
  Roof gpu_;
  model::Sheet tree_;
  model::Sheet sheet_;
  model::Lines lines_;
};

}  // namespace

model::Sheet roofline_of(const model::Profile& profile) { return Plotter(profile).run(); }

RoofPoint point_of(const model::Entry& entry) {
  const auto mean = [&](Figure figure) -> std::optional<double> {
    const model::Spread* spread = entry.find(figure);
    return spread != nullptr ? std::optional(spread->sum / spread->ranks) : std::nullopt;
  };
  RoofPoint point{{}, *mean(Figure::bytes) / 1e9, *mean(Figure::flops) / 1e9, {}, ""};
  const auto ns = mean(Figure::time);
  if (!ns) return point;
  point.seconds = *ns / 1e9;
  if (const auto memory = mean(Figure::memory_time)) {
    const double compute = *mean(Figure::compute_time);
    point.share = std::max(*memory, compute) / *ns;
    point.bound = entry.detail == "link" ? "link" : compute > *memory ? "compute" : "memory";
  }
  return point;
}

}  // namespace sonde::analysis
