#include "analysis/kernel_load.hpp"

#include <algorithm>
#include <cmath>

namespace sonde::analysis {
namespace {

constexpr double schedulers = 4;  // of a multiprocessor
constexpr double warp_size = 32;

// Cycles on an idle H100, as fitted to copies at several occupancies.
constexpr double memory_latency = 600;
constexpr double shared_latency = 30;
constexpr double drain_latency = 100;

}  // namespace

Unit Demand::busiest() const {
  Unit found = dram;
  for (std::size_t unit = 0; unit < unit_count; ++unit) {
    if (busy[unit] / units[unit].attainable > busy[found] / units[found].attainable)
      found = static_cast<Unit>(unit);
  }
  return found;
}

double Demand::least_time() const { return busy[busiest()] / units[busiest()].attainable; }

/// The longest of the times would be right if the units never held one another up. Latency grows
/// with the load on DRAM, so those two hide each other least.
double Demand::time() const {
  Demand on_chip = *this;
  on_chip.busy[dram] = 0;
  const double memory = std::hypot(latency, busy[dram] / units[dram].attainable);
  return std::pow(std::pow(memory, 4) + std::pow(on_chip.least_time(), 4), 0.25);
}

KernelLoad::KernelLoad(const inside::Kernel& measured, const inside::Device& its_device)
    : kernel(measured), device(its_device) {
  for (const auto& [spot, samples] : measured.samples) all += samples;
  demand.busy[issue] =
      per_ns(inside::issue_ns).value_or(1 - measured.idle_samples / std::max(all.total(), 1.0));
  // The counters include the instructions by which CUPTI times each warp, and the samples do not.
  const auto warps = per_ns(inside::warps_ns);
  own_issue_ = std::min(
      demand.busy[issue],
      warps ? *warps * device.warps / schedulers * all.issued() / std::max(all.total(), 1.0) : 1);
  if (has_samples()) estimate_demand();
  for (std::size_t unit = 0; unit < unit_count; ++unit)
    demand.busy[unit] = per_ns(units[unit].counter).value_or(demand.busy[unit]);
}

void KernelLoad::estimate_demand() {
  using enum Operation;
  for (const Operation access : {load, store, atomic, shared, shared_atomic, shuffle, local})
    demand.busy[load_store] += least_passes(of(access));
  const double asked = asked_of_dram(of(load)) + asked_of_dram(of(store));
  demand.busy[dram] = std::min(asked, units[dram].attainable);
  demand.busy[fp64_pipe] = per_cycle(of(fp64).issued()) * device.fp64_slowdown / schedulers;
  for (const Operation slow : {special, reciprocal, rounding, precision, check})
    demand.busy[special_pipe] += 2 * per_cycle(of(slow).issued());
  for (double& share : demand.busy) share = std::min(share, 1.0);
  for (const auto& [spot, samples] : kernel.samples) demand.latency += latency_of(samples);
}

bool KernelLoad::has_samples() const { return all.total() >= 2'000 && all.issued() > 0; }

/// What is left after the intervals that it shared may be only its middle, but must be a fair part.
bool KernelLoad::has_counters() const {
  const double ns = kernel.counters[inside::sampled_ns];
  return ns >= 100'000 && 4 * ns >= kernel.mixed_ns + kernel.overlapped_ns;
}

std::string_view KernelLoad::why_no_counters() const {
  if (kernel.overlapped_ns > kernel.mixed_ns) return "overlapped by other work";
  return kernel.mixed_ns + kernel.counters[inside::sampled_ns] > 0
             ? "too short to tell"
             : "ran while no counters were read";
}

std::optional<double> KernelLoad::per_ns(inside::Counter counter) const {
  if (!has_counters() || std::isnan(kernel.counters[counter])) return std::nullopt;
  return kernel.counters[counter] / kernel.counters[inside::sampled_ns];
}

std::optional<double> KernelLoad::lanes() const {
  const auto threads = per_ns(inside::lanes_ns);
  if (!threads || demand.busy[issue] <= 0) return std::nullopt;
  return std::min(*threads / demand.busy[issue], 1.0);
}

std::string_view KernelLoad::bound() const {
  if (!has_counters()) return "";
  return demand.least_time() >= 0.6 ? units[demand.busiest()].name : "latency";
}

bool KernelLoad::is_at_roof() const { return has_counters() && demand.least_time() >= 0.85; }

inside::Samples KernelLoad::of(Operation operation) const {
  inside::Samples sum;
  for (const auto& [spot, samples] : kernel.samples) {
    if (spot.second == operation) sum += samples;
  }
  return sum;
}

std::vector<HotLine> KernelLoad::lines(std::initializer_list<Operation> operations) const {
  std::vector<HotLine> found;
  for (const auto& [spot, samples] : kernel.samples) {
    if (operations.size() > 0 && std::ranges::count(operations, spot.second) == 0) continue;
    if (found.empty() || found.back().line != spot.first) found.push_back({spot.first, {}});
    found.back().samples += samples;
  }
  std::ranges::stable_sort(found, std::greater{},
                           [](const HotLine& one) { return one.samples.total(); });
  return found;
}

std::vector<inside::Stall> KernelLoad::ranked(const inside::Samples& samples) {
  std::vector<inside::Stall> found;
  for (std::size_t stall = 0; stall < inside::stall_count; ++stall) {
    if (samples.stalls[stall] > 0) found.push_back(static_cast<inside::Stall>(stall));
  }
  std::ranges::stable_sort(found, std::greater{}, [&](auto one) { return samples.stalls[one]; });
  return found;
}

double KernelLoad::per_cycle(double issued) const {
  return schedulers * own_issue_ * issued / std::max(all.issued(), 1.0);
}

double KernelLoad::least_passes(const inside::Samples& accesses) const {
  return per_cycle(std::max(accesses.issued(), accesses.bytes / 4));
}

double KernelLoad::asked_of_dram(const inside::Samples& accesses) const {
  if (device.bytes_per_cycle <= 0) return 0;
  return per_cycle(accesses.bytes) * warp_size * lanes().value_or(1) / device.bytes_per_cycle;
}

/// An instruction that is issued takes one sample's worth of a cycle, so samples count cycles.
double KernelLoad::unqueued(const inside::Samples& samples) {
  using namespace inside;
  double sum = 0;
  for (const Stall own : {selected, wait, dispatch_stall, membar, branch_resolving, no_instructions,
                          imc_miss, sleeping, gmma, misc})
    sum += samples.stalls[own];
  return sum + std::min(samples.stalls[long_scoreboard], memory_latency * samples.round_trips) +
         std::min(samples.stalls[short_scoreboard], shared_latency * samples.issued()) +
         std::min(samples.stalls[drain], drain_latency * samples.issued());
}

/// Waiting at a barrier shrinks with whatever the other warps are doing.
double KernelLoad::latency_of(const inside::Samples& samples) const {
  return unqueued(samples) / std::max(all.total() - all.stalls[inside::barrier], 1.0);
}

}  // namespace sonde::analysis
