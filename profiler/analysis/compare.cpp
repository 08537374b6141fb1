#include "analysis/compare.hpp"

#include <cmath>
#include <set>

#include "analysis/figures.hpp"
#include "model/lacks.hpp"

namespace sonde::analysis {
namespace {

using model::Entry;
using model::Figure;
using model::Sheet;

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

Sample sample_of(std::vector<double> values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double median = median_of(values);
  for (double& value : values) value = std::abs(value - median);
  // The median deviation as a standard one, and that as the error of a median.
  return {median, least, most, 1.48 * 1.25 * median_of(values) / std::sqrt(values.size())};
}

/// The runs of one side that have a path.
using Runs = std::vector<const Entry*>;

Pair pair_of(const std::array<Runs, 2>& sides, std::initializer_list<Figure> figures,
             double model::Spread::*over_ranks) {
  const auto sample = [&](const Runs& runs) {
    std::vector<double> values;
    bool is_unavailable = false;
    for (const Entry* entry : runs) {
      std::optional<double> sum;
      for (const Figure figure : figures) {
        const model::Spread* spread = entry->find(figure);
        if (spread != nullptr && spread->ranks == 0) is_unavailable = true;
        if (spread != nullptr && spread->ranks > 0) sum = sum.value_or(0) + spread->*over_ranks;
      }
      if (sum) values.push_back(*sum);
    }
    return values.empty() ? Sample{.is_unavailable = is_unavailable} : sample_of(std::move(values));
  };
  return {sample(sides[0]), sample(sides[1])};
}

Outcome judge(const Pair& pair, const Tolerance& tolerance) {
  if (pair.a.median == 0 || pair.b.median == 0)
    return Outcome::same;  // one side did not measure it
  const bool has_grown = pair.change() > 0;
  const Sample& low = has_grown ? pair.a : pair.b;
  const Sample& high = has_grown ? pair.b : pair.a;
  const double change = high.median - low.median;
  if (change <= std::max(tolerance.share * low.median, tolerance.floor_ns)) return Outcome::same;
  // Disturbances only ever add time, so the best runs must differ too.
  const bool is_clear = change > 3 * std::hypot(low.noise, high.noise) &&
                        high.least > low.least * (1 + tolerance.share) && high.least > low.median;
  return !is_clear ? Outcome::unclear : has_grown ? Outcome::slower : Outcome::faster;
}

Difference difference_of(const std::array<Runs, 2>& sides, const Tolerance& tolerance) {
  using enum Figure;
  using model::Spread;
  Difference found{
      Outcome::same,
      false,
      pair_of(sides, {time}, &Spread::max),
      pair_of(sides, {gpu_time}, &Spread::max),
      pair_of(sides, {visits}, &Spread::sum),
      pair_of(sides, {to_device, to_host, on_device, message_bytes, copied, bytes}, &Spread::sum)};
  const Outcome on_gpu = judge(found.gpu_time, tolerance);
  found.outcome = judge(found.time, tolerance);
  found.is_on_gpu =
      found.outcome != Outcome::slower &&
      (on_gpu == Outcome::slower || (on_gpu != Outcome::same && found.outcome == Outcome::same));
  if (found.is_on_gpu) found.outcome = on_gpu;
  if (sides[0].empty()) found.outcome = Outcome::added;
  if (sides[1].empty()) found.outcome = Outcome::gone;
  return found;
}

/// By its name, since not every format keeps the kind of a row.
bool is_runtime_call(std::string_view name) {
  return std::ranges::any_of(std::array<std::string_view, 3>{"cuda", "cu", "MPI_"},
                             [&](auto start) {
                               return name.size() > start.size() && name.starts_with(start) &&
                                      name[start.size()] >= 'A' && name[start.size()] <= 'Z';
                             });
}

/// A wait may move from one call to another and leave the region around them as it was.
bool is_moved_wait(const Comparison& result, std::size_t path) {
  const model::Entry& entry = result.paths.entries[path];
  const Difference& one = result.differences[path];
  return is_runtime_call(entry.name) && !one.is_on_gpu &&
         2 * result.differences[entry.parent].time.change() < one.time.change();
}

void find_causes(Comparison& result) {
  std::vector<double> explained(result.differences.size());
  for (std::size_t path = explained.size(); path-- > 0;) {
    Difference& one = result.differences[path];
    if (one.outcome == Outcome::slower && is_moved_wait(result, path)) {
      one.outcome = Outcome::slower_within;
    } else if (one.outcome == Outcome::slower) {
      const double change = (one.is_on_gpu ? one.gpu_time : one.time).change();
      if (2 * explained[path] > change) one.outcome = Outcome::slower_within;
      explained[path] = std::max(explained[path], change);
    }
    explained[result.paths.entries[path].parent] += explained[path];
  }
}

/// The values that a key has on one side.
std::string values_of(std::span<const Sheet> runs, const std::string& key) {
  std::set<std::string> values;
  for (const Sheet& run : runs)
    values.insert(run.metadata.contains(key) ? run.metadata.at(key) : "(none)");
  std::string text;
  for (const std::string& value : values) text += (text.empty() ? "" : " | ") + value;
  return text;
}

/// Those that differ between any two runs.
bool is_incidental(const std::string& key) {
  return key == "pid" || key == "date" || key == "sonde.clock_ns" || key == "opts:output" ||
         key == "opts:outdir" || key == model::lack::key || key.starts_with("starttime.") ||
         key.starts_with("launchda");
}

}  // namespace

bool Comparison::has_regression() const {
  return std::ranges::count(differences, Outcome::slower, &Difference::outcome) > 0;
}

bool Comparison::shares_no_path() const {
  return differences.size() > 1 &&
         std::all_of(differences.begin() + 1, differences.end(), [](const Difference& one) {
           return one.outcome == Outcome::added || one.outcome == Outcome::gone;
         });
}

Sheet summary_of(std::span<const model::Profile> ranks) {
  std::optional<Sheet> all;
  for (const model::Profile& profile : ranks) {
    Sheet sheet = figures_of(profile, Kernels::own);
    for (std::size_t row = 0; row < profile.rows.size(); ++row) {
      if (const double bytes = profile.rows[row].tally(model::Tally::bytes); bytes > 0)
        sheet.add(row, Figure::bytes, bytes);
    }
    for (Entry& entry : sheet.entries) entry.kind = {};  // which not every format keeps
    if (all) {
      all->merge(sheet);
    } else {
      all = std::move(sheet);
    }
  }
  return std::move(*all);
}

Comparison compare(std::span<const Sheet> a, std::span<const Sheet> b, Tolerance tolerance) {
  Comparison result{{}, {}, {}, {a.size(), b.size()}, tolerance};
  std::vector<std::array<Runs, 2>> runs;
  std::set<std::string> keys;
  for (const auto& [side, sheets] : {std::pair{0, a}, {1, b}}) {
    for (const Sheet& sheet : sheets) {
      const std::vector<std::size_t> places = result.paths.merge(sheet);
      runs.resize(result.paths.entries.size());
      for (std::size_t entry = 0; entry < places.size(); ++entry)
        runs[places[entry]][side].push_back(&sheet.entries[entry]);
      for (const auto& [key, value] : sheet.metadata) keys.insert(key);
    }
  }
  for (const auto& sides : runs) result.differences.push_back(difference_of(sides, tolerance));
  find_causes(result);
  for (const std::string& key : keys) {
    const std::pair values{values_of(a, key), values_of(b, key)};
    if (!is_incidental(key) && values.first != values.second) result.metadata[key] = values;
  }
  return result;
}

}  // namespace sonde::analysis
