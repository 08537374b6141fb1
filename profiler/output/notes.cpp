#include "output/notes.hpp"

#include <fmt/core.h>

namespace sonde::output {

std::vector<std::string> notes(const model::Profile& profile) {
  std::vector<std::string> found;
  if (profile.gpu_state == model::GpuState::unavailable) {
    found.push_back(fmt::format("CUDA was not measured: {}.", profile.gpu_problem));
  }
  if (const model::GpuLosses& lost = profile.gpu_losses; lost != model::GpuLosses{}) {
    found.push_back(
        fmt::format("GPU time is incomplete. Records dropped: {}; with invalid times: {}; "
                    "not matched to a launch: {}.",
                    lost.dropped, lost.invalid, lost.unmatched));
  }
  if (profile.mismatched_ends > 0) {
    found.push_back(fmt::format("Mismatched region ends: {}. The first: {}.",
                                profile.mismatched_ends, profile.first_mismatch));
  }
  const auto open = std::ranges::count(profile.rows, true, &model::Row::left_open);
  if (open > 0) {
    found.push_back(fmt::format(
        "Regions left open, and closed when their thread or the process ended: {}.", open));
  }
  return found;
}

}  // namespace sonde::output
