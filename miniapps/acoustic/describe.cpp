#include "miniapps/acoustic/describe.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "miniapps/acoustic/survey.hpp"
#include "miniapps/common/console.hpp"
#include "support/text.hpp"

namespace acoustic {
namespace {

using miniapp::print_field;
using miniapp::with_commas;

/// The fewest points in a wavelength at which the stencil carries a wave at most 3% too slowly.
double points_needed(int radius) {
  const std::vector<double> weights = derivative_weights(radius);
  for (int tenths = 20;; ++tenths) {
    const double angle = 20 * std::numbers::pi / tenths;
    double square = -weights[0];
    for (int r = 1; r <= radius; ++r) square -= 2 * weights[r] * std::cos(r * angle);
    if (std::sqrt(square) >= 0.97 * angle) return tenths / 10.0;
  }
}

std::string on_dispersion(const Job& job) {
  const Problem& problem = job.problem;
  const double frequency = problem.survey.wavelet.highest_frequency();
  const double wavelength = 1000 * job.medium.min_velocity() / frequency;
  const double points = wavelength / std::ranges::max(problem.along_axes(problem.spacing));
  const double needed = points_needed(problem.radius());
  if (points >= needed - 0.05) return "";
  const bool order_helps = points >= points_needed(max_radius);
  return fmt::format(
      "the shortest wavelength, {:.3g} m at {:.3g} Hz and {:.3g} km/s, has {:.2g} points, and "
      "order {} "
      "needs {}. The waves will disperse; use a lower frequency{} or a finer grid",
      wavelength, frequency, job.medium.min_velocity(), points, problem.order, needed,
      order_helps ? ", a higher -so" : "");
}

std::vector<std::string> warnings_on(const Job& job) {
  const Problem& problem = job.problem;
  const Survey& survey = problem.survey;
  std::vector<std::string> warnings;
  if (problem.start == Start::rest) warnings.push_back(on_dispersion(job));
  if (problem.scheme == Scheme::ot4 &&
      (survey.wavelet != Wavelet() || problem.model == Model::file)) {
    warnings.push_back(fmt::format(
        "as in Devito, OT4 takes steps of {:.6g} ms but counts each as {:.6g} ms, so the wavelet "
        "is "
        "stretched and the traces' times are too short by that factor; OT2 has true times",
        problem.tau(), problem.dt));
  }
  const auto is_on_top = [&](const Point& place) { return place[2] <= problem.origin[2]; };
  if (problem.has_free_surface && (std::ranges::any_of(survey.sources, is_on_top) ||
                                   std::ranges::any_of(survey.receivers, is_on_top))) {
    warnings.emplace_back(
        "a source or a receiver lies on the free surface, where the field is always zero");
  }
  std::erase(warnings, "");
  return warnings;
}

void print_survey(const Job& job) {
  const Problem& problem = job.problem;
  const Survey& survey = problem.survey;
  if (survey.sources.empty() && survey.receivers.empty() && survey.wavelet == Wavelet()) return;
  const int ranks = miniapp::world::size();
  const std::string source =
      survey.has_shots ? fmt::format("{} shots{}", with_commas(survey.shots()),
                                     ranks > 1 && job.domain.is_whole()
                                         ? fmt::format(", divided among {} ranks", ranks)
                                         : "")
                       : fmt::format("a source at ({:.10g}) m",
                                     fmt::join(problem.along_axes(source_of(problem, 0)), ", "));
  const std::string wavelet =
      survey.wavelet.points.empty()
          ? fmt::format("a Ricker wavelet of {} Hz", survey.wavelet.frequency)
          : fmt::format("a wavelet of up to {:.3g} Hz", survey.wavelet.highest_frequency());
  print_field("Survey", fmt::format("{}; {} receivers; {}", source,
                                    with_commas(receiver_numbers(problem).points()), wavelet));
}

}  // namespace

void describe(const Job& job, const Inputs& inputs) {
  const Problem& problem = job.problem;
  const miniapp::Values values = identity_of(problem);
  const auto text = [&](const char* key) { return std::get<std::string>(values.at(key)); };
  print_field("Grid", fmt::format("{} points, {} m apart; {} with the absorbing layers",
                                  fmt::join(problem.along_axes(problem.shape), " x "),
                                  spacing_text(problem),
                                  fmt::join(problem.along_axes(problem.padded()), " x ")));
  print_field("Scheme", fmt::format("{}, order {}, {}, {} model{}", text("kernel"), problem.order,
                                    text("dtype"), text("model"),
                                    problem.has_free_surface ? ", free surface" : ""));
  if (problem.model == Model::file) {
    print_field("Model", fmt::format("{:.4g} to {:.4g} km/s; its first point is at ({:.10g}) m",
                                     job.medium.min_velocity(), job.medium.max_velocity(),
                                     fmt::join(problem.along_axes(problem.origin), ", ")));
  }
  print_survey(job);
  print_field("Time", fmt::format("{} steps of {:.6g} ms", with_commas(problem.steps), problem.dt));
  for (const std::string& note : inputs.notes)
    fmt::print("Note: {}.\n", sonde::support::without_controls(note));
  for (const std::string& warning : warnings_on(job)) fmt::print("Warning: {}.\n", warning);
  std::fflush(stdout);
}

}  // namespace acoustic
