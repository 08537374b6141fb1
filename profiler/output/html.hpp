// The one-file web page. Its parts are in html/.
#pragma once

#include "analysis/timeline.hpp"
#include "output/writers.hpp"

namespace sonde::output {

struct Run {
  std::string title;  ///< if empty, its command line
  std::span<const Profile> ranks;
  std::shared_ptr<const model::Waits> waits{};  ///< for the findings; or null
};

/// There may be no run, and the timeline may be empty.
std::string html_page(std::span<const Run> runs, const analysis::Timeline& timeline,
                      const Options& options);

}  // namespace sonde::output
