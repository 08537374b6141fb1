#include "output/notes.hpp"

#include <fmt/core.h>

#include "analysis/roofline.hpp"
#include "model/ceilings.hpp"
#include "support/numbers.hpp"

namespace sonde::output {
namespace {

using analysis::RoofPoint;
using model::Summary;

bool has_more_threads_than_its_roof(const Summary& summary) {
  const auto threads = summary.metadata.find("threads");
  const double calibrated = model::Roof::in(summary.metadata, "cpu").threads;
  return threads != summary.metadata.end() && calibrated > 0 &&
         support::number_in<double>(threads->second) > calibrated;
}

std::string why_above(const Summary& summary, const model::Frame& frame, const RoofPoint& point) {
  const bool is_cpu = frame.source == "CPU";
  if (std::max(point.memory_share, point.compute_share) <= analysis::ceiling_tolerance)
    return "a ceiling is itself a measurement, and varies by a few percent";
  if (is_cpu && has_more_threads_than_its_roof(summary))
    return "the run had more threads than 'sonde calibrate' measured";
  if (!point.is_declared)
    return "the device ran faster than when it was calibrated; run 'sonde calibrate' again";
  if (!is_cpu && summary.caveats.gpu().losses != model::Losses{})
    return "GPU records were lost, so the time is too short";
  const bool is_memory = point.memory_share > point.compute_share;
  return fmt::format("{}{}, or less work was done {}than declared",
                     is_memory ? "the data fits a cache, "
                     : is_cpu  ? ""
                               : "tensor cores did the work, ",
                     is_cpu ? "more threads took part" : "several GPUs took part",
                     is_cpu ? "" : "by these kernels ");
}

const char* why_no_bound(const model::Frame& frame, const RoofPoint& point) {
  if (frame.source == "link")
    return "Copies below half of the link's ceiling are held back by something else, such as "
           "pageable memory or their small size.";
  if (point.bound != "unknown")
    return "Work below half of both ceilings is only nearer to one of them. Latency, the caches or "
           "instructions that are not counted may be what binds it.";
  return "The bound of declared work below half of both ceilings is unknown, since it may move far "
         "more bytes than it declares. On a GPU, cuda.counters measures them.";
}

/// Lines that share a reason share a note, which names the first of them.
struct Excess {
  std::string why;
  std::string first;
  std::size_t others = 0;
};

}  // namespace

std::vector<std::string> roofline_notes(const Summary& summary) {
  std::vector<std::string> notes;
  std::vector<Excess> excesses;
  for (model::PathId path = 1; path < summary.tree.size(); ++path) {
    const model::Frame frame = summary.tree[path];
    const RoofPoint point = analysis::point_of(summary, path);
    if (std::max(point.memory_share, point.compute_share) > 1) {
      const std::string why = why_above(summary, frame, point);
      const auto known = std::ranges::find(excesses, why, &Excess::why);
      if (known == excesses.end()) {
        excesses.push_back({why, std::string(frame.name)});
      } else {
        ++known->others;
      }
    } else if (point.share && *point.share < analysis::binding_share) {
      const char* why = why_no_bound(frame, point);
      if (std::ranges::count(notes, why) == 0) notes.emplace_back(why);
    }
  }
  for (const auto& [why, first, others] : excesses) {
    notes.push_back(fmt::format("{} {} above the ceiling: {}.", first,
                                others == 0 ? "is" : fmt::format("and {} more are", others), why));
  }
  return notes;
}

}  // namespace sonde::output
