// Applies the rules about the inside of a kernel, and predicts what each fix would gain.
#include <fmt/core.h>

#include "analysis/advice/kernel_rules.hpp"
#include "analysis/advice/places.hpp"
#include "support/units.hpp"

namespace sonde::analysis {
namespace {

/// Less is within the error of the model. Without counters the model knows far less.
constexpr double least_gain = 0.15;
constexpr double least_guessed_gain = 0.5;
/// A shorter kernel is mostly its start and its end, which the model does not know.
constexpr double shortest_ns = 20'000;

/// It spins on a flag or on the clock, so its time is set by something else.
bool spins(const Kernel& kernel, const KernelLoad& use) {
  const inside::Samples polls = use.of(Operation::poll);
  return model::with_known_roles({model::FrameKind::kernel, kernel.full_name})
             .has(model::role::communicate) ||
         polls.total() + use.all.stalls[inside::sleeping] > 0.2 * use.all.total() ||
         polls.issued() > 0.05 * use.all.issued();
}

void predict(const KernelLoad& use, Cure& cure) {
  const double modelled = use.demand.time();
  const double before = modelled + std::max(1 - modelled, 0.0) * cure.blamed;
  cure.most_gain = std::max(1 - cure.after.least_time(), 0.0);
  cure.gain = std::min(1 - cure.after.time() / before, cure.most_gain);
}

}  // namespace

std::vector<Cure> cures_of(const Kernel& kernel) {
  if (!kernel.load || !kernel.load->has_samples() || kernel.mean_ns < shortest_ns ||
      spins(kernel, *kernel.load))
    return {};
  const KernelLoad& use = *kernel.load;
  std::vector<Cure> cures;
  for (KernelRule* rule :
       {uncoalesced_access, bank_conflicts, contended_atomics, local_memory, double_precision,
        costly_math, divergence, low_occupancy, barrier_wait, partial_wave}) {
    std::optional<Cure> cure = rule(kernel, use);
    if (!cure) continue;
    predict(use, *cure);
    if (cure->gain >= (use.has_counters()     ? least_gain
                       : cure->needs_counters ? least_guessed_gain
                                              : 2 * least_gain))
      cures.push_back(std::move(*cure));
  }
  std::ranges::stable_sort(cures, std::greater{}, &Cure::gain);
  if (!cures.empty())
    std::erase_if(cures, [best = cures[0].gain](const Cure& one) { return one.gain < best / 2; });
  return cures;
}

void apply_kernel_rules(const Profile& profile, const NameTest& skipped, Summary& summary) {
  if (profile.insides.kernels.empty()) return;
  const Summary flat = summarise_kernels(profile, Callers::sites, skipped);
  for (const Kernel& kernel : kernel_table(flat, advice_name_width).kernels) {
    const double ns = kernel.ns.value_or(0);
    const std::vector<Cure> cures = cures_of(kernel);
    for (const Cure& cure : cures) {
      std::string evidence =
          cure.evidence +
          fmt::format(" The kernel would take about {} in place of {}.",
                      support::as_time(kernel.mean_ns.value_or(0) * (1 - cure.gain)),
                      support::as_time(kernel.mean_ns.value_or(0)));
      summary.findings[{cure.rule, kernel.name}] = {
          .rule = cure.rule,
          .region = "",
          .evidence = std::move(evidence),
          .change = cure.change,
          .gain_ns = cure.gain * ns,
          .rank = summary.rank,
          .place = {kernel.name, cure.line.file, cure.line.number, 0, kernel.name},
          .at_most_ns = cure.most_gain * ns,
          .remedy = {.kind = model::Remedy::shorten_kernel,
                     .kernel = kernel.full_name,
                     .label = kernel.label,
                     .share = cure.gain}};
    }
    if (!cures.empty() || !kernel.load || !kernel.load->is_at_roof()) continue;
    const Unit unit = kernel.load->demand.busiest();
    summary.findings[{model::at_roof, kernel.name}] = {
        .rule = model::at_roof,
        .region = "",
        .evidence = fmt::format("{}: {} at {:.0f}% of its peak", kernel.name, units[unit].name,
                                percent(kernel.load->demand.busy[unit])),
        .change = "",
        .gain_ns = ns};
  }
}

std::vector<std::string> kernels_at_roof(const Summary& summary) {
  constexpr std::size_t most_lines = 4;
  constexpr double least_share = 0.02;
  std::vector<std::string> lines;
  for (const model::Finding* one : ranked_findings(summary, least_share)) {
    if (one->rule == model::at_roof && lines.size() < most_lines) lines.push_back(one->evidence);
  }
  return lines;
}

}  // namespace sonde::analysis
