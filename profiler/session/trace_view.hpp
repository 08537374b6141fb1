// The trace of a recording, as the options of one report want it.
#pragma once

#include "analysis/call_sites.hpp"
#include "core/call_sites.hpp"
#include "core/process.hpp"
#include "session/job.hpp"
#include "session/run.hpp"

namespace sonde::session {

/// A trace has no callers, so the site of each call becomes its location.
inline void locate_calls(core::Trace& trace, const analysis::NameTest& skipped) {
  for (core::PathId path = 1; path < trace.path_frames.size(); ++path) {
    const core::SiteId site = core::Process::get().paths().step(path).type.site;
    if (site == core::no_site || trace.path_frames[path] == core::Trace::hidden) continue;
    model::CallTree stack;
    core::PathId innermost = core::root_path;
    for (const model::Frame& caller : core::active.call_sites.load()->callers(site))
      innermost = stack.add(innermost, caller);
    if (innermost == core::root_path) continue;
    model::Frame call = trace.header.frames[trace.path_frames[path]];
    const model::Place place =
        analysis::place_of(stack[analysis::users_frame(stack, innermost, skipped)]);
    call.location = place.location();
    trace.path_frames[path] = trace.header.frames.intern(call);
  }
}

inline core::Trace trace_for(const config::Report& report, const core::Recording& recording) {
  core::Trace trace = core::Process::get().trace_of(
      recording, (report.needs() & model::feature::gpu) != 0 && report.keeps_all_events());
  trace.header.rank = Job::get().rank();
  trace.header.host = run_metadata()["hostname"];
  const auto hide_unless_kept = [&](model::FrameId& frame, bool in_branch) {
    if (!report.settings.filter.keeps(trace.header.frames[frame], in_branch))
      frame = core::Trace::hidden;
    return in_branch;
  };
  std::vector<bool> in_branch(trace.path_frames.size());
  for (core::PathId path = 1; path < in_branch.size(); ++path)
    in_branch[path] = hide_unless_kept(trace.path_frames[path],
                                       in_branch[core::Process::get().paths().parent(path)]);
  for (model::FrameId& frame : trace.gpu_frames) hide_unless_kept(frame, false);
  if (report.settings.options.by.call_sites || (report.needs() & model::feature::graph) != 0)
    locate_calls(trace, report.settings.options.skipped_callers);
  return trace;
}

}  // namespace sonde::session
