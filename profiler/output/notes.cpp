#include "output/notes.hpp"

#include <fmt/core.h>

#include <cmath>

#include "model/lacks.hpp"
#include "model/limits.hpp"
#include "model/names.hpp"

namespace sonde::output {
namespace {

const char* subject_of(model::Needs source) {
  namespace need = model::need;
  if (source == need::mpi) return "MPI was not measured";
  if (source == need::openmp) return "OpenMP was not measured";
  if (source == need::kokkos) return "Kokkos was not measured";
  if (source == need::gpu_counters) return "The GPU's counters were not read";
  if (source == need::gpu_energy) return "The GPU's energy was not measured";
  return source == need::samples ? "No samples were taken" : "Host memory was not measured";
}

}  // namespace

std::vector<std::string> notes(const model::Sheet& sheet) {
  const model::Caveats& caveats = sheet.caveats;
  std::vector<std::string> found;
  if (sheet.ranks < sheet.job_size) {
    found.push_back(sheet.ranks == 1
                        ? fmt::format("This is rank {} alone, of {}.", sheet.rank, sheet.job_size)
                        : fmt::format("This covers {} of {} ranks.", sheet.ranks, sheet.job_size));
  }
  if (!caveats.gpu_problem.empty()) {
    const bool is_partly = caveats.gpu_state == model::GpuState::measured;
    found.push_back(fmt::format("CUDA was not measured{}: {}.", is_partly ? " on every rank" : "",
                                caveats.gpu_problem));
  }
  if (sheet.metadata.contains("cuda.counters.read")) {
    found.emplace_back(
        "Kernels were run several times over to read counters; host times include that.");
  }
  if (const model::GpuLosses& lost = caveats.gpu_losses; lost != model::GpuLosses{}) {
    found.push_back(
        fmt::format("GPU time is incomplete. Records dropped: {}; with invalid times: {}; "
                    "not matched to a launch: {}.",
                    lost.dropped, lost.invalid, lost.unmatched));
  }
  for (const auto& [source, why] : caveats.unmeasured) {
    found.push_back(fmt::format("{}: {}.", subject_of(source), why));
  }
  if (caveats.dropped_samples > 0) {
    found.push_back(fmt::format("Samples dropped: {}.", caveats.dropped_samples));
  }
  for (const auto& [omission, amount] : caveats.omissions) {
    const int decimals = amount == std::floor(amount) ? 0 : 3;
    found.push_back(fmt::format("{}: {:.{}f}.", omission.what, amount, decimals));
  }
  if (caveats.mismatched_ends > 0) {
    found.push_back(fmt::format("Mismatched region ends: {}. The first: {}.",
                                caveats.mismatched_ends, caveats.first_mismatch));
  }
  namespace limit = model::limit;
  if (std::ranges::any_of(sheet.entries, limit::is_folded, &model::Entry::name)) {
    found.push_back(fmt::format(
        "The rows {}, {} and {} hold all that is beyond {} levels, {} paths or {} bytes of a name.",
        limit::too_deep, limit::too_many, limit::too_long, limit::depth, limit::paths,
        limit::name_bytes));
  }
  if (sheet.metadata.contains(model::names::interim_key))
    found.emplace_back("The run had not ended when this was written.");
  const auto open = std::ranges::count(sheet.entries, true, &model::Entry::left_open);
  if (open > 0) {
    found.push_back(fmt::format(
        "Regions left open, and closed when their thread or the process ended: {}.", open));
  }
  return found;
}

std::string coverage_of(const model::Sheet& sheet) {
  model::Needs seen = 0;
  for (const model::Entry& entry : sheet.entries) seen |= model::source_of(entry.kind);
  const model::Caveats& caveats = sheet.caveats;
  std::string text = "Examined: regions, threads";
  if ((seen & model::need::openmp) != 0) text += ", OpenMP";
  if (sheet.ranks > 1) text += fmt::format(", {} ranks", sheet.ranks);
  if ((seen & model::need::mpi) != 0) text += ", MPI";
  if (caveats.gpu_state != model::GpuState::measured)
    return text + ". Not CUDA, which was not measured.";
  if (model::lack::in(sheet.metadata, model::lack::launches))
    return text + ". Not CUDA, since this profile lacks the number of launches.";
  return text +
         (caveats.knows_gpu_gaps
              ? ", CUDA."
              : ", CUDA. Not the GPU's idle time, overlap or occupancy, which this profile lacks.");
}

std::string evidence_of(const model::Finding& finding, const model::Sheet& sheet) {
  if (sheet.ranks == 1 || finding.ranks == 0) return finding.evidence;
  return fmt::format("{} That is rank {}; {} of {} ranks have this.", finding.evidence,
                     finding.rank, finding.ranks, sheet.ranks);
}

}  // namespace sonde::output
