#include "analysis/functions.hpp"

#include <cmath>

#include "analysis/call_sites.hpp"

namespace sonde::analysis {
namespace {

constexpr std::string_view no_symbol = "(no symbol)";

/// By the wall clock, a name may go on as in `load_mesh [blocked in read]`.
std::pair<std::string_view, std::string_view> split_at_wait(std::string_view name) {
  const std::size_t wait = std::min(name.find(" [blocked"), name.size());
  return {name.substr(0, wait), name.substr(wait)};
}

/// The runs of one side that took samples.
class Side {
 public:
  explicit Side(std::span<const FunctionSamples> runs) {
    OwnSamples all;
    for (const FunctionSamples& run : runs) {
      if (!run.empty()) runs_.push_back(&run);
      for (const auto& [name, own] : run) all = {all.count + own.count, all.ns + own.ns};
    }
    ns_per_sample_ = all.ns / std::max(all.count, 1.0);
  }

  [[nodiscard]] bool empty() const { return runs_.empty(); }

  [[nodiscard]] Sample figure(const std::string& name, double OwnSamples::*member) const {
    std::vector<double> values;
    values.reserve(runs_.size());
    for (const FunctionSamples* run : runs_)
      values.push_back(run->contains(name) ? run->at(name).*member : 0);
    return sample_of(std::move(values));
  }

  /// Chance alone moves a count of n samples by about its square root, however steady the runs are.
  [[nodiscard]] Sample time(const std::string& name) const {
    Sample time = figure(name, &OwnSamples::ns);
    const double count = std::max(figure(name, &OwnSamples::count).median, 1.0);
    const double chance = ns_per_sample_ * std::sqrt(count / static_cast<double>(runs_.size()));
    time.noise = std::max(time.noise, (runs_.size() > 2 ? median_error : 1) * chance);
    return time;
  }

 private:
  std::vector<const FunctionSamples*> runs_;
  double ns_per_sample_ = 0;
};

Outcome judge(const Pair& time, const Tolerance& tolerance) {
  const double change = std::abs(time.change());
  const double lower = std::min(time.a.median, time.b.median);
  if (change <= std::max(tolerance.share * lower, tolerance.floor_ns)) return Outcome::same;
  if (change <= 3 * std::hypot(time.a.noise, time.b.noise)) return Outcome::unclear;
  if (time.a.most == 0) return Outcome::added;
  if (time.b.most == 0) return Outcome::gone;
  return time.change() > 0 ? Outcome::slower : Outcome::faster;
}

}  // namespace

std::string function_name(const model::Frame& frame) {
  if (frame.name.find_first_not_of(' ') == frame.name.npos) return std::string(no_symbol);
  if (frame.name.starts_with(no_symbol) || frame.location.file.ends_with(".py"))
    return std::string(frame.name);
  const auto [function, wait] = split_at_wait(frame.name);
  const bool is_in_fortran_module =
      function.starts_with("__") && function.find("_MOD_") != function.npos;
  return (is_in_fortran_module ? short_function_name(function)
                               : std::string(without_clones(function)))
      .append(wait);
}

std::string brief_function_name(std::string_view name) {
  // Python has `outer.<locals>.inner`, and no arguments.
  if (name.starts_with(no_symbol) || name.find(".<") != name.npos) return std::string(name);
  const auto [function, wait] = split_at_wait(name);
  return short_function_name(function).append(wait);
}

FunctionSamples samples_by_function(std::span<const Profile> ranks) {
  FunctionSamples functions;
  for (const Profile& profile : ranks) {
    profile.column("samples").for_each([&](PathId path, model::Number count) {
      if (profile.tree.kind(path) != model::FrameKind::function) return;
      std::string name = brief_function_name(function_name(profile.tree[path]));
      if (name.starts_with(no_symbol)) name = name.substr(0, name.rfind('@'));
      OwnSamples& own = functions[name];
      own.count += static_cast<double>(count);
      own.ns += profile.value(path, "sample_time") / static_cast<double>(ranks.size());
    });
  }
  return functions;
}

std::vector<FunctionDifference> compare_functions(std::span<const FunctionSamples> a,
                                                  std::span<const FunctionSamples> b,
                                                  const Tolerance& tolerance) {
  const Side before(a);
  const Side after(b);
  if (before.empty() || after.empty()) return {};
  std::set<std::string> names;
  for (const auto runs : {a, b}) {
    for (const FunctionSamples& run : runs) {
      for (const auto& [name, own] : run) names.insert(name);
    }
  }
  std::vector<FunctionDifference> differences;
  for (const std::string& name : names) {
    const Pair time{before.time(name), after.time(name)};
    const Pair samples{before.figure(name, &OwnSamples::count),
                       after.figure(name, &OwnSamples::count)};
    differences.push_back({name, judge(time, tolerance), time, samples});
  }
  std::ranges::stable_sort(differences, std::greater{}, [](const FunctionDifference& one) {
    return std::abs(one.time.change());
  });
  return differences;
}

}  // namespace sonde::analysis
