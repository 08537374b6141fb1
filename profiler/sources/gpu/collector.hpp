// Hands the GPU's work over to the core.
#pragma once

#include "core/collector.hpp"
#include "core/recorder.hpp"
#include "sources/gpu/attribution.hpp"
#include "sources/gpu/frames.hpp"

namespace sonde::gpu {

using model::SourceStatus;

/// What a collector needs of a vendor. Any thread may call each function.
struct Vendor {
  std::string library;   ///< the name of the tracing library, for messages
  SourceStatus failure;  ///< why the library did not start, if it did not
  /// Why there is no GPU, as far as is known without starting the driver, or an empty string. More
  /// is known once the program `has_run`.
  std::string (*absence)(bool has_run);
  void (*listening_begins)();
  void (*hurry)();  ///< records should not wait long for other records from now on
  /// Passes the records of finished work to the attribution. A final drain waits for the GPU first.
  void (*drain)(bool is_final);
  void (*add_omissions)(model::Omissions& omissions);
  /// Adds the samples of the kernels that `kernels` knows.
  void (*add_insides)(model::Profile& profile, WorkFrames& kernels, bool is_final);
};

/// An Attribution::Tracer, which names work for the trace. The attribution's lock guards the cache.
inline void trace_slice(const Record& record, CorrelationId launch) {
  static auto& frames = *new WorkFrames;
  core::recorder().gpu().trace_work({record.device, record.stream, frames.of(record.activity),
                                     launch, static_cast<std::int64_t>(record.start_ns),
                                     static_cast<std::int64_t>(record.end_ns)});
}

inline void add_work(const Work& totals, core::PathId work, model::Profile& profile) {
  profile.add(work, "launches", totals.count);
  profile.add(work, "gpu_time", totals.ns);
  profile.add(work, "gpu_bytes", totals.bytes);
  profile.add(work, "untimed", totals.untimed);
  profile.add_unless_zero(work, "idle_before_ns", totals.idle_before_ns);
  profile.add_unless_zero(work, "overlap_ns", totals.overlap_ns);
  profile.add_unless_zero(work, "narrow", totals.narrow);
  profile.add_unless_zero(work, "narrow_ns", totals.narrow_ns);
  profile.add_unless_zero(work, "narrow_blocks", totals.narrow_blocks);
  profile.add_unless_zero(work, "counted", totals.counted);
  profile.add_unless_zero(work, "counted_ns", totals.counts.ns);
  profile.add_unless_zero(work, "dram_bytes", totals.counts.dram_bytes);
  profile.add_unless_zero(work, "counted_fp32", totals.counts.fp32_flops);
  profile.add_unless_zero(work, "counted_fp64", totals.counts.fp64_flops);
  totals.spreads.add_to(profile, work);
}

inline void add_sums(GpuAccumulator& sums, bool is_final, WorkFrames& frames,
                     core::ProfileBuilder& builder) {
  model::Profile& profile = builder.profile;
  profile.caveats.knows_gpu_gaps = is_final && sums.knows_gaps();
  if (is_final) {
    for (const auto& [path, ns] : sums.gaps.idle_ns_by_path())
      profile.add(builder.place_of(path), "gpu_idle_ns", ns);
  }
  for (const auto& [path, work] : sums.work) {
    for (const auto& [activity, totals] : work) frames.learn(activity.kernel);
  }
  for (const auto& [path, work] : sums.work) {
    const core::PathId row = builder.place_of(path);
    for (const auto& [activity, totals] : work)
      add_work(totals, profile.tree.add(row, frames.of(activity)), profile);
  }
  for (auto& [path, intervals] : sums.busy) {
    if (const auto length = intervals.length())
      profile.add(builder.place_of(path), "gpu_busy", *length);
  }
}

/// Any thread may call each function, since the attribution and the vendor hold all the state.
class VendorCollector final : public core::Collector {
 public:
  VendorCollector(const Vendor& vendor, Attribution& attribution, Attribution::Listener id)
      : vendor_(vendor), attribution_(attribution), id_(id) {}
  VendorCollector(const VendorCollector&) = delete;
  ~VendorCollector() override { attribution_.leave(id_); }

  [[nodiscard]] std::string problem() const override { return vendor_.absence(false); }

  void start(const core::Request& request) override {
    if (request.needs_gpu_busy) attribution_.track_busy_time(id_);
    if (request.traces_gpu) attribution_.trace(id_);
    if (request.has_interim_profiles) vendor_.hurry();
    attribution_.listen(id_, true);
    vendor_.listening_begins();
  }
  void stop() override { attribution_.listen(id_, false); }

  void catch_up(core::Moment moment) override {
    if (moment == core::Moment::final) attribution_.launches().set_deadline();
    vendor_.drain(moment == core::Moment::final);
  }

  void collect(core::ProfileBuilder& builder, core::Moment moment) override {
    const bool is_final = moment == core::Moment::final;
    SourceStatus& status = builder.profile.caveats[model::gpu_source];
    status.state = SourceStatus::measured;
    WorkFrames frames;
    attribution_.read(id_, is_final, [&](GpuAccumulator& sums) {
      add_sums(sums, is_final, frames, builder);
      status.losses = {sums.dropped, sums.invalid, sums.unmatched};
      model::add_to(status.omissions, sums.omissions);
      if (sums.overdue == 0) return;
      status.omissions["Launches that got no record from " + vendor_.library +
                       ", and have no GPU time"] = static_cast<double>(sums.overdue);
      if (!sums.work.empty()) return;
      status.state = SourceStatus::failed;
      status.reason = vendor_.library + " gave no record of any launch";
    });
    vendor_.add_omissions(status.omissions);
    vendor_.add_insides(builder.profile, frames, is_final);
    if (const std::string absence = vendor_.absence(true); !absence.empty()) {
      status.state = SourceStatus::absent;
      status.reason = absence;
    }
  }

 private:
  const Vendor& vendor_;
  Attribution& attribution_;
  Attribution::Listener id_;
};

/// For one recording; the caller owns the collector. The arguments must outlive it.
inline core::Collector* open_collector(const Vendor& vendor, Attribution& attribution) {
  if (!vendor.failure.reason.empty())
    return new core::Unavailable(model::gpu_source, vendor.failure);
  if (const auto id = attribution.join()) return new VendorCollector(vendor, attribution, *id);
  return new core::Unavailable(
      model::gpu_source, {SourceStatus::failed, "16 other managers are measuring it already"});
}

}  // namespace sonde::gpu
