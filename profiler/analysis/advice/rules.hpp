// What the rules share.
#pragma once

#include <functional>

#include "model/sheet.hpp"

namespace sonde::analysis {

/// Less than this is never worth a word.
constexpr double least_gain_ns = 500'000;

/// What a rule says of one region.
struct Verdict {
  double gain_ns = 0;
  std::string evidence;
  std::string change;
  std::optional<int> rank = {};  ///< if it is not the sheet's own
};

/// Applies a rule to the first `rows` entries, and adds its findings to the sheet. A fault shows in
/// every region around it, so an outer one is named only if it has far more at stake than those
/// inside it, which it then stands for.
void apply(const char* rule, std::size_t rows,
           const std::function<std::optional<Verdict>(std::size_t)>& judge, model::Sheet& sheet);

// Entry n of the sheet is row n of the profile.
void apply_gpu_rules(const model::Profile& profile, model::Sheet& sheet);
void apply_host_rules(const model::Profile& profile, model::Sheet& sheet);

/// Adds what apply_rank_rules() compares.
void add_rank_figures(const model::Profile& profile, model::Sheet& sheet);
void apply_rank_rules(model::Sheet& merged);

}  // namespace sonde::analysis
