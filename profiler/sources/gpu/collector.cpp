#include "sources/gpu/collector.hpp"

#include "core/recorder.hpp"
#include "support/function_names.hpp"

namespace sonde::gpu {
namespace {

core::GpuFindings findings_of(GpuAccumulator& sums, bool is_final) {
  core::GpuFindings found;
  found.losses = {sums.dropped, sums.invalid, sums.unmatched};
  found.knows_gaps = is_final && sums.knows_gaps();
  if (is_final) {
    for (const auto& [path, ns] : sums.gaps.idle_ns_by_path())
      found.tallies[path][model::Tally::gpu_idle_ns] = static_cast<double>(ns);
  }
  for (const auto& [path, joules] : sums.joules)
    found.tallies[path][model::Tally::gpu_joules] = joules;
  for (const auto& [path, work] : sums.work) {
    for (const auto& [what, t] : work) {
      found.work[path][{static_cast<model::GpuKind>(what.kind), support::demangled(what.kernel),
                        static_cast<model::Direction>(what.direction), what.pageable}] +=
          {t.count,
           t.ns,
           t.bytes,
           t.untimed,
           t.idle_before_ns,
           t.overlap_ns,
           t.narrow,
           t.narrow_ns,
           t.narrow_blocks,
           t.counted,
           t.counts.ns,
           t.counts.dram_bytes,
           t.counts.fp32_flops,
           t.counts.fp64_flops};
    }
  }
  for (auto& [path, intervals] : sums.busy) {
    if (const auto length = intervals.length()) found.busy_ns[path] = *length;
  }
  return found;
}

/// Any thread may call each function, since the attribution and the vendor hold all the state.
class VendorCollector final : public Collector {
 public:
  VendorCollector(const Vendor& vendor, Attribution& attribution, Attribution::Listener id)
      : vendor_(vendor), attribution_(attribution), id_(id) {}
  VendorCollector(const VendorCollector&) = delete;
  VendorCollector& operator=(const VendorCollector&) = delete;
  ~VendorCollector() override { attribution_.leave(id_); }

  [[nodiscard]] std::string problem() const override { return vendor_.problem(false); }
  void track_busy_time() override { attribution_.track_busy_time(id_); }
  void trace() override { attribution_.trace(id_); }
  void hurry() override { vendor_.hurry(); }
  void listen(bool on) override {
    attribution_.listen(id_, on);
    if (on) vendor_.listening_begins();
  }

  core::GpuFindings collect(core::Moment moment) override {
    const bool is_final = moment == core::Moment::final;
    if (is_final) attribution_.launches().set_deadline();
    vendor_.drain(is_final);
    core::GpuFindings found;
    Omissions omissions;
    attribution_.read(id_, is_final, [&](GpuAccumulator& sums) {
      found = findings_of(sums, is_final);
      omissions = sums.omissions;
      if (sums.overdue == 0) return;
      omissions["Launches that got no record from " + vendor_.library + ", and have no GPU time"] =
          static_cast<double>(sums.overdue);
      if (sums.work.empty()) found.problem = vendor_.library + " gave no record of any launch";
    });
    vendor_.add_omissions(omissions);
    for (const auto& [what, amount] : omissions) found.omissions[{vendor_.feature, what}] = amount;
    if (const std::string problem = vendor_.problem(true); !problem.empty())
      found.problem = problem;
    return found;
  }

 private:
  const Vendor& vendor_;
  Attribution& attribution_;
  Attribution::Listener id_;
};

}  // namespace

Collector* open_collector(const Vendor& vendor, Attribution& attribution) {
  if (!vendor.failure.empty()) return new core::AbsentGpu(vendor.failure);
  const auto id = attribution.join();
  if (!id) return new core::AbsentGpu("16 other managers are measuring it already");
  return new VendorCollector(vendor, attribution, *id);
}

void add_start_up_time(core::Node* row, StartUp what) {
  core::recorder().add_elapsed(
      row, what == StartUp::created_context ? model::Tally::context_ns : model::Tally::module_ns);
}

}  // namespace sonde::gpu
