#include "miniapps/acoustic/variant.hpp"

#include <fmt/core.h>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"

namespace acoustic {
namespace {

using stencil::Variant;

/// Empty if it is not.
std::string why_no_pairs(const Problem& problem, const miniapp::Device& device) {
  if (device.backend == "kokkos") return "is for the cuda and openmp backends";
  if (problem.is_flat) return "is for 3-D grids";
  if (problem.scheme != Scheme::ot2) return "is for -k OT2";
  if (problem.radius() > max_paired_radius)
    return fmt::format("is for orders up to {}", 2 * max_paired_radius);
  return "";
}

}  // namespace

void require_variant(Variant variant, const Problem& problem, const miniapp::Device& device) {
  if (const std::string why = why_no_pairs(problem, device);
      variant == Variant::two_step && !why.empty())
    throw miniapp::BadInput("--variant two-step " + why + "; tuned has no such limit");
}

Variant fastest_variant(const Job& job, const miniapp::Device& device) {
  // Two steps a pass pay where the fields do not fit the caches, and the stencil is light.
  constexpr std::int64_t least_points = 4'000'000;
  constexpr int most_radius = 2;
  const Problem& problem = job.problem;
  if (!why_no_pairs(problem, device).empty() || !job.domain.is_whole() ||
      problem.radius() > most_radius || job.domain.owned.points() < least_points)
    return Variant::tuned;
  // On a GPU they take five fields in place of three.
  const miniapp::MemoryNeed need = plan_of(job, device).memory();
  const bool fits = 2 * need.gpu * miniapp::world::node().ranks <= device.gpu_bytes;
  return miniapp::world::max(fits ? 0 : 1) == 0 ? Variant::two_step : Variant::tuned;
}

}  // namespace acoustic
