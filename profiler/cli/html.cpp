// sonde html: one page of saved profiles and a trace.
#include "output/html.hpp"

#include "analysis/kernel_names.hpp"
#include "cli/files.hpp"
#include "input/file.hpp"
#include "input/saved.hpp"
#include "output/waits.hpp"
#include "session/ceilings.hpp"
#include "waits/analyse.hpp"

namespace sonde::cli {
namespace {

/// Nothing for a trace that is too large to hold.
std::optional<model::Waits> waits_in(const std::string& trace) try {
  model::StoredEvents events(std::uint64_t{256} << 20U);
  input::play_trace(trace, events);
  model::Alone alone;
  return waits::analyse(
      alone, events,
      waits::Request{.keeps_stretches = true, .window_events = waits::whole_job_window});
} catch (const std::length_error&) {
  core::warn("this trace is too large for the page to have its critical path; see 'sonde whatif'");
  return std::nullopt;
}

analysis::Timeline timeline_of(const std::string& trace) {
  const std::optional<model::Waits> waits = waits_in(trace);
  analysis::TimelineSink sink;
  input::play_trace(trace, sink);
  return output::timeline_with(waits ? &*waits : nullptr, sink);
}

}  // namespace

int html(const Arguments& given) {
  const std::filesystem::path page = given.page.value_or("report.html");
  for (const std::string& path : given.operands) protect(path, page);
  if (page != "-") support::check_writable(page);

  std::vector<std::vector<model::Profile>> files;
  std::vector<output::Run> runs;
  std::optional<analysis::Timeline> timeline;
  for (const std::string& path : given.operands) {
    const auto starts_as_trace = [&] { return input::is_trace(input::File(path).start()); };
    // A pipe can be read only once, and is taken for a profile.
    if (!std::filesystem::is_regular_file(path) || !input::reading(path, starts_as_trace)) {
      input::Saved saved = input::load(path);
      const std::vector<std::string> left_out = titles_of(saved, saved.unplaced);
      store_notes(reading_notes(saved, "'sonde report' also shows", left_out), saved);
      for (model::Profile& profile : saved.profiles) {
        profile = analysis::with_labels_of_rows(std::move(profile));
        session::add_ceilings(profile.metadata);
      }
      runs.push_back({path, files.emplace_back(std::move(saved.profiles))});
    } else if (timeline) {
      refuse("a page has one timeline, and '{}' is a second trace", path);
    } else {
      timeline = timeline_of(path);
    }
  }
  put(page, output::html_page(runs, timeline.value_or(analysis::Timeline{}),
                              {.with_source_text = !given.omits_source}));
  return 0;
}

}  // namespace sonde::cli
