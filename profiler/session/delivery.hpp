// From a rank's profile to a written report, alone or with the other ranks.
#pragma once

#include "core/trace.hpp"
#include "job/clocks.hpp"
#include "session/destination.hpp"

namespace sonde::session {

enum class Shape : std::uint8_t { text, text_with_graph, file, trace, page };

/// One rank's share of one report. It refers to no manager, so it can outlive its own.
struct Delivery {
  config::Report report;
  Destination destination;
  model::Profile profile;
  core::Trace trace;
  bool is_lost = false;  ///< it has no profile or trace, and only takes part so that no rank waits

  [[nodiscard]] Shape shape() const {
    if (report.recipe->has(config::timeline)) return Shape::trace;
    if (report.recipe->has(config::web_page)) return Shape::page;
    if ((report.needs() & model::feature::graph) != 0) return Shape::text_with_graph;
    return std::holds_alternative<const output::TextWriter*>(report.recipe->writer) ? Shape::text
                                                                                    : Shape::file;
  }
};

/// Call this when a report is configured. Loading a module at exit would run libsonde's
/// constructors a second time.
void load_writer_of(const config::Report& report);

/// Every rank calls this; `own` is null on a rank that has no share. `root` has a share, and
/// writes. `early` is this rank's clock offset at the start of the job.
void deliver(model::Ranks& ranks, int root, Shape shape, Delivery* own, const job::Offset& early);

/// If the report cannot be made, it says so.
void deliver_alone(Delivery delivery) noexcept;

/// One line that needs no memory.
void warn_of_lost_report(const config::Report& report, const std::exception& error) noexcept;

}  // namespace sonde::session
