// The trace of a recording, as the options of one report want it.
#pragma once

#include "analysis/call_sites.hpp"
#include "core/call_sites.hpp"
#include "core/process.hpp"
#include "session/job.hpp"
#include "session/run.hpp"
#include "session/sources.hpp"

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

/// Of each sample's stack, a trace has only the user's innermost function.
inline void add_samples(core::Trace& trace, core::TimedSamples timed,
                        const analysis::NameTest& skipped) {
  trace.samples = std::move(timed.samples);
  trace.sample_frames.assign(timed.stacks.size(), core::Trace::hidden);
  for (const core::TimedSample& sample : trace.samples) {
    model::FrameId& frame = trace.sample_frames[sample.stack];
    if (frame != core::Trace::hidden) continue;
    model::Frame function =
        timed.stacks[analysis::users_frame(timed.stacks, sample.stack, skipped)];
    const std::string name = analysis::short_function_name(function.title());
    function.name = name;
    function.roles &= model::role::library;
    frame = trace.header.frames.intern(function);
  }
}

inline core::Trace trace_for(const config::Report& report, const core::Recording& recording,
                             Sources& sources) {
  core::Trace trace =
      core::Process::get().trace_of(recording, (report.needs() & model::feature::gpu) != 0);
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
  if ((report.needs() & model::feature::samples) != 0)
    add_samples(trace, sources.timed_samples(), report.settings.options.skipped_callers);
  return trace;
}

}  // namespace sonde::session
