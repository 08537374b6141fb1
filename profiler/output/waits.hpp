// What is said of a job's waits, in wait-report, in `sonde whatif` and on the web page alike.
#pragma once

#include "analysis/timeline.hpp"
#include "model/waits.hpp"
#include "output/options.hpp"

namespace sonde::output {

/// Sentences on where the job's time went, and on the largest cause of waiting.
std::vector<std::string> verdict_of(const model::Waits& waits);

/// What a reader must know before trusting the figures.
std::vector<std::string> notes_on(const model::Waits& waits);

/// The sink's timeline, with the verdict and the critical path unless `waits` is null.
analysis::Timeline timeline_with(const model::Waits* waits, analysis::TimelineSink& sink);

/// One of the POP metrics, from 0 to 1. Each is the product of those one level below it.
struct Efficiency {
  std::string_view key;
  std::string_view title;
  int level;
  double value;
};

std::vector<Efficiency> efficiencies_of(const model::Waits& waits);

/// See docs/formats.md. `replayed` may be null.
std::string waits_json(const model::Waits& waits, const std::vector<std::string>& notes,
                       const model::Waits* replayed);

std::string critical_path_table(const model::Waits& waits, const Layout& layout);

/// The verdict and all tables.
std::string wait_tables(const model::Waits& waits, const Layout& layout);

}  // namespace sonde::output
