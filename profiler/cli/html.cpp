// sonde html: one page of saved profiles and a trace.
#include "output/html.hpp"

#include "analysis/kernel_names.hpp"
#include "cli/files.hpp"
#include "input/file.hpp"
#include "input/saved.hpp"
#include "session/ceilings.hpp"

namespace sonde::cli {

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
      timeline = input::load_timeline(path);
    }
  }
  put(page, output::html_page(runs, timeline.value_or(analysis::Timeline{}),
                              {.with_source_text = !given.omits_source}));
  return 0;
}

}  // namespace sonde::cli
