#include "sources/gpu/accumulator.hpp"

namespace sonde::gpu {

void GpuAccumulator::add(core::PathId path, const Record& record, const LaunchExtras& extras,
                         ParentOf parent_of) {
  Totals& totals = work[path][record.activity];
  if (const auto& counts = extras.counts) {
    totals.count += 1;
    totals.ns += counts->ns;
    totals.counted += 1;
    totals.counts.ns += counts->ns;
    totals.counts.dram_bytes += counts->dram_bytes;
    totals.counts.fp32_flops += counts->fp32_flops;
    totals.counts.fp64_flops += counts->fp64_flops;
    return gaps.give_up();
  }
  totals.count += record.count;
  totals.ns += record.ns();
  totals.bytes += record.bytes;
  if (!record.has_times()) {
    totals.untimed += record.count;
    invalid += 1;
    return;
  }
  gaps.add({record.start_ns, record.end_ns, record.device, record.activity.kind,
            record.narrow_blocks, &totals, extras.long_visits});
  for (; tracks_busy_time; path = parent_of(path)) {
    busy[path].add(record.start_ns, record.end_ns);
    if (path == core::root_path) break;
  }
}

void GpuAccumulator::note_hidden_work(const char* omission) {
  omissions[omission] += 1;
  gaps.give_up();
}

}  // namespace sonde::gpu
