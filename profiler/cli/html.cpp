// sonde html: one page of saved profiles and a trace.
#include "output/html.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/replay.hpp"
#include "cli/writing.hpp"
#include "input/file.hpp"
#include "input/saved.hpp"
#include "input/trace.hpp"
#include "session/ceilings.hpp"
#include "support/whole_file.hpp"

namespace sonde::cli {
namespace {

/// A pipe can be read only once, and is taken for a profile.
bool is_trace(const std::filesystem::path& path) {
  return std::filesystem::is_regular_file(path) &&
         input::reading(path, [&] { return input::is_trace(input::File(path).start()); });
}

}  // namespace

int html(const HtmlOptions& options) {
  const std::filesystem::path& page = options.page;
  for (const std::string& path : options.files) protect(path, page);
  if (page != "-") support::check_writable(page);

  std::vector<std::vector<model::Profile>> files;
  std::vector<output::Run> runs;
  std::optional<analysis::Timeline> timeline;
  for (const std::string& path : options.files) {
    if (!is_trace(path)) {
      input::Saved saved = input::load(path);
      store_notes(reading_notes(saved), saved);
      if (const auto names = titles_of(saved, saved.unplaced); !names.empty())
        store_notes({fmt::format("'sonde report' also shows: {}.", fmt::join(names, ", "))}, saved);
      for (model::Profile& profile : saved.profiles) session::add_ceilings(profile.metadata);
      runs.push_back({path, files.emplace_back(std::move(saved.profiles))});
    } else if (timeline) {
      throw BadInput("a page has one timeline, and '" + path + "' is a second trace");
    } else {
      timeline = input::load_timeline(path);
    }
  }
  put(page, output::html_page(runs, timeline.value_or(analysis::Timeline{}), {}));
  return 0;
}

}  // namespace sonde::cli
