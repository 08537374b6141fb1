#include "input/metric_names.hpp"

#include <fmt/core.h>

#include <set>

namespace sonde::input {
namespace {

using Metric = model::TableFile::Heading;
using Words = std::initializer_list<std::string_view>;
using enum Quantity;

constexpr double second = 1e9;
constexpr double megabyte = 1e6;

bool is_among(std::string_view word, Words words) { return std::ranges::count(words, word) > 0; }

bool has_any(std::string_view name, Words parts) {
  return std::ranges::any_of(parts, [&](auto part) { return name.find(part) != name.npos; });
}

bool is_operation(std::string_view word) {
  return is_among(
      word, {"sum", "inclusive", "scale", "iscale", "scount", "min", "max", "avg", "imin", "imax",
             "any", "ratio", "iratio", "percent_total", "ipercent_total", "variance"});
}

std::optional<Statistic> statistic_named(std::string_view word) {
  if (word == "min" || word == "Min") return Statistic::min;
  if (word == "avg" || word == "Avg") return Statistic::avg;
  if (word == "max" || word == "Max") return Statistic::max;
  return std::nullopt;
}

/// A name, taken apart.
struct Name {
  std::vector<std::string_view> operations;  ///< the last one that was applied comes first
  std::string_view base;
  std::string_view unit;  ///< from the brackets that make_titles_plain() adds

  explicit Name(std::string_view text) : base(text) {
    if (const std::size_t open = base.rfind(" ["); open != base.npos && base.ends_with(']')) {
      unit = base.substr(open + 2, base.size() - open - 3);
      base = base.substr(0, open);
    }
    for (std::size_t end = base.find('#'); end != base.npos && is_operation(base.substr(0, end));
         end = base.find('#')) {
      operations.push_back(base.substr(0, end));
      base.remove_prefix(end + 1);
    }
  }

  explicit Name(const Metric& metric)
      : Name(metric.attribute.empty() ? metric.title : metric.attribute) {}
};

/// Of what Caliper's services and recipes record.
Meaning meaning_of_base(std::string_view base) {
  constexpr auto plain = Statistic::plain;
  if (base == "time.duration") return {time, false, plain, UnitSource::timer, second};
  if (base == "time.inclusive.duration") return {time, true, plain, UnitSource::timer, second};
  if (base == "time.inclusive.duration.ns") return {time, true};
  if (is_among(base, {"time.duration.ns", "cupti.host.duration", "rocm.host.duration"}))
    return {time};
  if (is_among(base, {"report.t", "report.time", "scount"}))
    return {time, false, plain, UnitSource::scaled, second};
  if (is_among(base, {"cupti.activity.duration", "rocm.activity.duration", "t.gpu.c", "t.gpu.r"}))
    return {gpu_time};
  return {is_among(base, {"region.count", "rc.count"}) ? calls : none};
}

Meaning meaning_of_operations(const Name& name, Meaning meaning) {
  for (const std::string_view& operation : name.operations) {
    // Applied to the base itself, a statistic is over snapshots, and is no figure of the path.
    const bool is_over_ranks = &operation == name.operations.data() && name.operations.size() > 1;
    if (const auto statistic = statistic_named(operation); statistic && is_over_ranks) {
      meaning.statistic = *statistic;
    } else if (!is_among(operation, {"sum", "inclusive", "scale", "iscale"})) {
      return {};
    }
    if (operation == "inclusive" || operation == "iscale") {
      if (meaning.is_inclusive || meaning.quantity == calls) return {};
      meaning.is_inclusive = true;
    }
    if (operation.ends_with("scale")) {
      if (meaning.quantity == calls) return {};
      meaning.unit_source = UnitSource::scaled;
      meaning.scale = second;
    }
  }
  return meaning;
}

/// Of the titles that Caliper's recipes and Sonde's give.
Meaning meaning_of_title(std::string_view title) {
  if (is_among(title, {"Calls", "Visits", "Calls (total)"})) return {calls};
  if (title == "Calls/rank (avg)") return {calls, false, Statistic::avg};
  if (title == "Calls/rank (min)") return {calls, false, Statistic::min};
  if (title == "Calls/rank (max)") return {calls, false, Statistic::max};
  if (title == "Iterations") return {iterations};
  for (const auto& [its_title, copies] : {std::pair{"Copy CPU->GPU", to_device},
                                          {"Copy GPU->CPU", to_host},
                                          {"Copy GPU->GPU", on_device}}) {
    if (title == its_title) return {copies, false, Statistic::plain, UnitSource::stated, megabyte};
  }

  Meaning meaning{time, false, Statistic::plain, UnitSource::title, second};
  if (const auto statistic = statistic_named(title.substr(0, title.find(' ')));
      statistic && title.size() > 4) {
    meaning.statistic = *statistic;
    title.remove_prefix(4);
  }
  meaning.is_inclusive = is_among(title, {"time (inc)", "Time (inc)", "Time (I)", "time/rank",
                                          "Total time", "Host Time", "GPU Time", "GPU time (I)"});
  if (is_among(title, {"time (gpu)", "GPU Time", "GPU time (I)", "GPU time (E)"})) {
    meaning.quantity = gpu_time;
    return meaning;
  }
  const bool is_exclusive =
      is_among(title, {"time", "time (exc)", "Time (exc)", "Time (E)", "time/rank (exc)",
                       "time/rank (E)", "Total time (exc)"});
  return meaning.is_inclusive || is_exclusive ? meaning : Meaning{};
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  if (is_among(unit, {"sec", "s", "seconds"})) return second;
  if (is_among(unit, {"msec", "ms", "milliseconds"})) return 1e6;
  if (is_among(unit, {"usec", "us", "microseconds"})) return 1e3;
  if (is_among(unit, {"nsec", "ns", "nanoseconds"})) return 1;
  return std::nullopt;
}

bool mean_the_same(const Meaning& a, const Meaning& b) {
  const auto parts_of = [](const Meaning& one) {
    return std::tuple(one.quantity, one.is_inclusive, one.statistic, one.scale,
                      one.unit_source == UnitSource::timer);
  };
  return parts_of(a) == parts_of(b);
}

}  // namespace

Meaning meaning_of(const Metric& metric) {
  const Name name(metric);
  Meaning meaning = meaning_of_base(name.base);
  if (meaning.quantity != none) {
    meaning = meaning_of_operations(name, meaning);
  } else if (const Name title(metric.title); title.operations.empty()) {
    meaning = meaning_of_title(title.base);
    // The samples of a profile are exclusive under any title, unless an operation says otherwise.
    if (has_any(metric.attribute, {"scount"})) meaning.is_inclusive = false;
    if (has_any(metric.attribute, {"inclusive#", "iscale#"})) meaning.is_inclusive = true;
  }
  const std::string_view unit = metric.unit.empty() ? name.unit : metric.unit;
  if (unit.empty() || (meaning.quantity != time && meaning.quantity != gpu_time)) return meaning;
  const auto scale = nanoseconds_in(unit);
  if (!scale) return {};
  return {meaning.quantity, meaning.is_inclusive, meaning.statistic, UnitSource::stated, *scale};
}

bool is_span(const Metric& metric) {
  return Name(metric).base.starts_with("time.inclusive.duration");
}

Reduction combine_of(const Metric& metric) {
  if (meaning_of(metric).quantity != none) return Reduction::add;
  const Name name(metric);
  for (const std::string_view operation : name.operations) {
    if (is_among(operation, {"any", "ratio", "iratio", "variance"})) return Reduction::if_equal;
    if (operation == "min" || operation == "imin") return Reduction::least;
    if (operation == "max" || operation == "imax") return Reduction::most;
    if (operation == "avg") return Reduction::mean;
    if (operation == "sum" && !has_any(name.base, {"/"})) return Reduction::add;
  }
  if (has_any(name.base, {"(min)"})) return Reduction::least;
  if (has_any(name.base, {"(max)", "HWM", "highwatermark", ".hwm"})) return Reduction::most;
  return has_any(name.base, {"(avg)", "/", "GPU %", "topdown."}) ? Reduction::if_equal
                                                                 : Reduction::add;
}

bool is_metric_name(std::string_view name) {
  return !Name(name).operations.empty() || name == "count" ||
         meaning_of({std::string(name), "", ""}).quantity != none;
}

bool is_label_name(std::string_view name) {
  if (!Name(name).operations.empty()) return false;
  const auto starts = [&](std::string_view start) { return name.starts_with(start); };
  const auto ends = [&](std::string_view end) { return name.ends_with(end); };
  return std::ranges::any_of(Words{"iteration#", "event.begin#", "event.end#", "event.set#",
                                   "source.line#", "cali.", "time.offset"},
                             starts) ||
         std::ranges::any_of(
             Words{".id", ".streamID", ".deviceID", ".contextID", ".address", ".timestamp",
                   ".starttime", ".endtime", ".activity.start", ".activity.end"},
             ends) ||
         is_among(name, {"timeseries.snapshot", "loop.start_iteration"});
}

bool is_order(const Metric& metric) {
  return metric.title == "Node order" || Name(metric).base == "aggregate.slot";
}

void make_titles_plain(std::vector<model::TableFile::Metric>& metrics) {
  std::map<std::string, int> uses;
  for (const Metric& metric : metrics) ++uses[metric.title];
  std::set<std::string> taken;
  for (Metric& metric : metrics) {
    const Meaning meaning = meaning_of(metric);
    const auto says_it = [&](const std::string& title) {
      return !title.empty() && !taken.contains(title) &&
             mean_the_same(meaning_of({title, "", ""}), meaning);
    };
    const auto with_unit = [&](const std::string& title) {
      return title.empty() || metric.unit.empty() ? "" : fmt::format("{} [{}]", title, metric.unit);
    };
    const bool is_shared = uses[metric.title] > 1 && !metric.attribute.empty();
    const std::string own = is_shared ? "" : metric.title;
    const std::array choices{own, metric.attribute, with_unit(metric.attribute), with_unit(own)};
    if (const auto* found = std::ranges::find_if(choices, says_it); found != choices.end())
      metric.title = *found;
    while (!taken.insert(metric.title).second) metric.title += '\'';
  }
}

}  // namespace sonde::input
