#include "output/notes.hpp"

#include <fmt/core.h>

#include <cmath>

#include "metrics/meters.hpp"
#include "model/lacks.hpp"
#include "model/limits.hpp"
#include "model/names.hpp"
#include "output/waits.hpp"

namespace sonde::output {
namespace {

std::string failure_of(const std::string& name, const model::SourceStatus& status) {
  std::string failure = name + " was not measured";
  for (const model::Source* source : metrics::sources_in(metrics::feature_of(name))) {
    if (!source->failure.empty()) failure = source->failure;
  }
  const bool is_partly = status.state == model::SourceStatus::measured;
  return fmt::format("{}{}: {}.", failure, is_partly ? " on every rank" : "", status.reason);
}

void add_source_notes(const model::Summary& summary, std::vector<std::string>& found) {
  const model::Caveats& caveats = summary.caveats;
  if (caveats.has_failed(model::gpu_source))
    found.push_back(failure_of(std::string(model::gpu_source), caveats.gpu()));
  if (summary.metadata.contains("cuda.counters.read")) {
    found.emplace_back(
        "Kernels were run several times over to read counters; host times include that.");
  }
  if (const model::Losses& lost = caveats.gpu().losses; lost != model::Losses{}) {
    found.push_back(
        fmt::format("GPU time is incomplete. Records dropped: {}; with invalid times: {}; "
                    "not matched to a launch: {}.",
                    lost.dropped, lost.invalid, lost.unmatched));
  }
  for (const auto& [name, status] : caveats.sources) {
    if (name != model::gpu_source && !status.reason.empty())
      found.push_back(failure_of(name, status));
  }
  if (const std::uint64_t dropped = caveats.of("samples").losses.dropped; dropped > 0)
    found.push_back(fmt::format("Samples dropped: {}.", dropped));
  for (const auto& [name, status] : caveats.sources) {
    for (const auto& [what, amount] : status.omissions)
      found.push_back(
          fmt::format("{}: {:.{}f}.", what, amount, amount == std::floor(amount) ? 0 : 3));
  }
}

bool any_frame(const model::CallTree& tree, auto test) {
  for (model::PathId path = 1; path < tree.size(); ++path) {
    if (test(tree[path])) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> notes(const model::Summary& summary) {
  const model::Caveats& caveats = summary.caveats;
  std::vector<std::string> found;
  if (summary.ranks < summary.job_size) {
    found.push_back(
        summary.ranks == 1
            ? fmt::format("This is rank {} alone, of {}.", summary.rank, summary.job_size)
            : fmt::format("This covers {} of {} ranks.", summary.ranks, summary.job_size));
  }
  add_source_notes(summary, found);
  if (summary.waits) std::ranges::move(notes_on(*summary.waits), std::back_inserter(found));
  if (caveats.mismatched_ends > 0) {
    found.push_back(fmt::format("Mismatched region ends: {}. The first: {}.",
                                caveats.mismatched_ends, caveats.first_mismatch));
  }
  namespace limit = model::limit;
  if (any_frame(summary.tree,
                [](const model::Frame& frame) { return limit::is_folded(frame.name); })) {
    found.push_back(fmt::format(
        "The rows {}, {} and {} hold all that is beyond {} levels, {} paths or {} bytes of a name.",
        limit::too_deep, limit::too_many, limit::too_long, limit::depth, limit::paths,
        limit::name_bytes));
  }
  if (summary.metadata.contains(model::names::interim_key))
    found.emplace_back("The run had not ended when this was written.");
  std::size_t open = 0;
  summary.for_each("left_open", [&](auto&&...) { ++open; });
  if (open > 0) {
    found.push_back(fmt::format(
        "Regions left open, and closed when their thread or the process ended: {}.", open));
  }
  return found;
}

std::string coverage_of(const model::Summary& summary) {
  const auto has_rows_of = [&](std::string_view source) {
    return any_frame(summary.tree,
                     [&](const model::Frame& frame) { return frame.source == source; });
  };
  const model::Caveats& caveats = summary.caveats;
  std::string text = "Examined: regions, threads";
  if (has_rows_of("openmp")) text += ", OpenMP";
  if (summary.ranks > 1) text += fmt::format(", {} ranks", summary.ranks);
  if (has_rows_of("mpi")) text += ", MPI";
  if (!caveats.has_gpu_times()) return text + ". Not CUDA, which was not measured.";
  if (model::lack::in(summary.metadata, model::lack::launches))
    return text + ". Not CUDA, since this profile lacks the number of launches.";
  return text +
         (caveats.knows_gpu_gaps
              ? ", CUDA."
              : ", CUDA. Not the GPU's idle time, overlap or occupancy, which this profile lacks.");
}

std::string evidence_of(const model::Finding& finding, const model::Summary& summary) {
  if (summary.ranks == 1 || finding.ranks == 0) return finding.evidence;
  return fmt::format("{} That is rank {}; {} of {} ranks have this.", finding.evidence,
                     finding.rank, finding.ranks, summary.ranks);
}

}  // namespace sonde::output
