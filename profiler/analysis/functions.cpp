#include "analysis/functions.hpp"

#include <cmath>

#include "analysis/call_sites.hpp"

namespace sonde::analysis {
namespace {

constexpr std::string_view no_symbol = "(no symbol)";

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
  std::string_view name = frame.title();
  if (name.starts_with(no_symbol)) return std::string(name);
  // A C++ name has the suffix as in `solve(int) [clone .cold]`.
  for (const std::string_view suffix :
       {".cold", ".part.", ".constprop.", ".isra.", ".lto_priv.", ".llvm."}) {
    const std::size_t at = name.find(suffix, 1);
    const bool is_suffix =
        at != name.npos && (suffix.ends_with('.') || !name.substr(at + 5).starts_with('_'));
    if (is_suffix) name = name.substr(0, at);
    if (name.ends_with(" [clone ")) name = name.substr(0, name.rfind(" [clone "));
  }
  if (name.find_first_not_of(' ') == name.npos) return std::string(no_symbol);
  const bool is_in_fortran_module = name.starts_with("__") && name.find("_MOD_") != name.npos;
  return is_in_fortran_module ? short_function_name(name) : std::string(name);
}

std::string brief_function_name(std::string_view name) {
  if (const std::size_t state = name.find(" [blocked"); state != name.npos)
    return brief_function_name(name.substr(0, state)).append(name.substr(state));
  return name.starts_with(no_symbol) ? std::string(name) : short_function_name(name);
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
