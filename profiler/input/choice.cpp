#include "input/import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "support/numbers.hpp"

namespace sonde::input {
namespace {

using model::TableFile;

/// The meanings of a table's metrics, and how many values each has.
class Survey {
 public:
  explicit Survey(const Table& table)
      : table_(table), meanings_(table.metrics.size()), counts_(table.metrics.size()) {
    std::ranges::transform(table.metrics, meanings_.begin(), meaning_of);
    // Beside `time (exc)`, a mere `time` is the inclusive one.
    const bool names_exclusive = std::ranges::any_of(
        table.metrics, [](const auto& one) { return one.title.starts_with("time (exc)"); });
    for (std::size_t metric = 0; metric < meanings_.size(); ++metric) {
      const TableFile::Heading& one = table.metrics[metric];
      if (names_exclusive && one.attribute.empty() &&
          (one.title == "time" || one.title.starts_with("time [")))
        meanings_[metric].is_inclusive = true;
    }
    survey_values();
    for (Meaning& meaning : meanings_) {
      if (is_in_ticks_ && is_assumed(meaning) && meaning.unit_source != UnitSource::scaled)
        meaning.scale = meaning.unit_source == UnitSource::title && has_ns_timer() ? 1 : 1e3;
    }
  }

  [[nodiscard]] const Meaning& meaning(std::size_t metric) const { return meanings_[metric]; }

  /// Sonde's own titles are of seconds.
  [[nodiscard]] bool is_assumed(const Meaning& meaning) const {
    return meaning.unit_source != UnitSource::stated &&
           (meaning.unit_source != UnitSource::title || !table_.is_sondes);
  }

  /// Of those that mean this, the one with the most values.
  [[nodiscard]] std::optional<Chosen> find(Quantity quantity, bool is_inclusive,
                                           Statistic statistic) const {
    std::optional<Chosen> best;
    for (std::size_t metric = 0; metric < meanings_.size(); ++metric) {
      const Meaning& one = meanings_[metric];
      if (std::tie(one.quantity, one.is_inclusive, one.statistic) ==
              std::tie(quantity, is_inclusive, statistic) &&
          counts_[metric] > (best ? counts_[best->metric] : 0))
        best = {metric, one};
    }
    return best;
  }

 private:
  /// A timer that counts micro- or nanoseconds gives whole numbers, and so do their sums.
  void survey_values() {
    constexpr double fewest_ticks = 1000;
    bool has_fractions = false;
    double largest = 0;
    for (std::size_t metric = 0; metric < meanings_.size(); ++metric) {
      const Meaning& one = meanings_[metric];
      const bool may_be_ticks = is_assumed(one) && one.unit_source != UnitSource::scaled &&
                                one.statistic != Statistic::avg;
      table_.metrics[metric].values.for_each([&](std::size_t /*record*/, double value) {
        ++counts_[metric];
        if (!may_be_ticks) return;
        has_fractions = has_fractions || value != std::floor(value);
        largest = std::max(largest, value);
      });
    }
    is_in_ticks_ = !has_fractions && largest >= fewest_ticks;
  }

  /// Caliper's timer has counted nanoseconds since version 2.10.
  [[nodiscard]] bool has_ns_timer() const {
    const auto found = table_.metadata.find("cali.caliper.version");
    if (found == table_.metadata.end()) return false;
    std::string_view text = found->second;
    std::array<int, 2> version{};
    for (int& part : version) {
      part = support::number_in<int>(text.substr(0, text.find_first_of(".-"))).value_or(0);
      text.remove_prefix(text.find('.') + 1);
    }
    return version >= std::array{2, 10};
  }

  const Table& table_;
  std::vector<Meaning> meanings_;
  std::vector<std::size_t> counts_;
  bool is_in_ticks_ = false;
};

Statistic statistic_for(const Table& table, const Survey& survey, OverRanks over) {
  using enum Statistic;
  std::array wanted{avg, max, plain, min};
  if (over == OverRanks::slowest) wanted = {max, avg, plain, min};
  if (table.has_ranks) wanted = {plain, wanted[0], wanted[1], min};
  for (const Quantity quantity : {Quantity::time, Quantity::gpu_time}) {
    for (const Statistic statistic : wanted) {
      if (survey.find(quantity, false, statistic) || survey.find(quantity, true, statistic))
        return statistic;
    }
  }
  return plain;
}

}  // namespace

std::vector<Chosen> Choice::all() const {
  std::vector<Chosen> found;
  for (const auto& one :
       {own_time, time, gpu_time, calls, iterations, copies[0], copies[1], copies[2]}) {
    if (one) found.push_back(*one);
  }
  return found;
}

Choice choose(const Table& table, OverRanks over) {
  const Survey survey(table);
  Choice choice;
  const Statistic statistic = choice.statistic = statistic_for(table, survey, over);
  choice.own_time = survey.find(Quantity::time, false, statistic);
  choice.time = survey.find(Quantity::time, true, statistic);
  if (choice.own_time && choice.time && is_span(table.metrics[choice.time->metric]))
    choice.time.reset();

  // The maxima of exclusive times do not add up to the maximum of the inclusive one.
  const bool prefers_inclusive = statistic != Statistic::plain;
  choice.gpu_time = survey.find(Quantity::gpu_time, prefers_inclusive, statistic);
  if (!choice.gpu_time)
    choice.gpu_time = survey.find(Quantity::gpu_time, !prefers_inclusive, statistic);

  const Statistic of_counts = over == OverRanks::slowest ? Statistic::plain : statistic;
  choice.calls = survey.find(Quantity::calls, false, of_counts);
  choice.iterations = survey.find(Quantity::iterations, false, of_counts);
  choice.copies = {survey.find(Quantity::to_device, false, of_counts),
                   survey.find(Quantity::to_host, false, of_counts),
                   survey.find(Quantity::on_device, false, of_counts)};
  return choice;
}

void settle_units(Table& table) {
  const Survey survey(table);
  std::map<double, std::vector<std::string>> titles;  // by scale
  for (std::size_t index = 0; index < table.metrics.size(); ++index) {
    TableFile::Heading& metric = table.metrics[index];
    const Meaning& meaning = survey.meaning(index);
    if (!survey.is_assumed(meaning)) continue;
    titles[meaning.scale].push_back(metric.title);
    if (meaning.unit_source == UnitSource::title && meaning.scale != 1e9)
      metric.unit = meaning.scale == 1 ? "nsec" : "usec";
  }
  for (const auto& [scale, list] : titles) {
    table.notes.push_back(fmt::format(
        "The file names no unit for {}. {}", fmt::join(list, ", "),
        scale == 1e9 ? "Seconds are assumed."
                     : fmt::format("{} are assumed, since the values are large whole numbers.",
                                   scale == 1 ? "Nanoseconds" : "Microseconds")));
  }
}

}  // namespace sonde::input
