#include "config/caliper_query.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/grammar.hpp"
#include "model/figures.hpp"
#include "support/text.hpp"

namespace sonde::config {
namespace {

using model::Statistic;

constexpr std::string_view spaces = " \t\r\n";

std::optional<Statistic> statistic_named(std::string_view word) {
  if (word == "sum") return Statistic::sum;
  if (word == "min") return Statistic::min;
  if (word == "max" || word == "any") return Statistic::max;
  if (word == "avg") return Statistic::avg;
  return std::nullopt;
}

[[noreturn]] void refuse(std::string_view part) {
  throw Unsupported(
      fmt::format("Sonde has only Caliper's plain selections, such as 'select max(NAME) as TITLE', "
                  "and not '{}'",
                  part));
}

/// An operation of a name such as `max#cells`. The innermost operation is the one of the readings.
model::Selection selection_of(const std::string& operation, const std::string& name,
                              bool across_ranks) {
  const std::optional<Statistic> outer = statistic_named(operation);
  if (!outer) refuse(operation);
  Statistic inner = *outer;
  std::string_view figure = name;
  for (std::size_t end = figure.find('#'); end != figure.npos; end = figure.find('#')) {
    const std::optional<Statistic> next = statistic_named(figure.substr(0, end));
    if (!next) refuse(name);
    if (!figure.starts_with("any#")) inner = *next;
    figure.remove_prefix(end + 1);
  }
  const std::string attribute = operation + '#' + name;
  // A summary has the sums of the readings over ranks, and not each rank's mean.
  if (across_ranks && inner == Statistic::avg && operation != "avg" && operation != "any")
    refuse(attribute);
  return {model::program_figure_name(figure), inner, across_ranks ? outer : std::nullopt, attribute,
          attribute};
}

class Query {
 public:
  explicit Query(std::string_view text) : rest_(text) {}

  std::vector<model::Selection> read(bool across_ranks) {
    std::vector<model::Selection> found;
    while (has_more()) {
      if (take("select")) {
        do found.push_back(selection(across_ranks));
        while (take(",") && has_more());
      } else if (take("group") && take("by")) {
        do word();
        while (take(","));
      } else {
        refuse(word());
      }
    }
    return found;
  }

 private:
  model::Selection selection(bool across_ranks) {
    const std::string operation = word();
    if (!take("(")) refuse(operation);
    model::Selection found = selection_of(operation, word(), across_ranks);
    if (!take(")")) refuse(operation + " of several values");
    if (take("as")) found.title = word();
    if (take("unit")) found.unit = word();
    return found;
  }

  bool has_more() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(spaces), rest_.size()));
    return !rest_.empty();
  }

  /// A mark of punctuation, a word, or a text in quotes.
  std::string word() {
    if (!has_more()) refuse("a query that ends early");
    const bool is_quoted = rest_.starts_with('"');
    const std::size_t end = is_quoted ? rest_.find('"', 1) : rest_.find_first_of(" \t\r\n,()");
    if (is_quoted && end == rest_.npos) refuse(rest_);
    const std::string_view taken = rest_.substr(0, is_quoted || end == 0 ? end + 1 : end);
    rest_.remove_prefix(taken.size());
    return unquoted(taken);
  }

  bool take(std::string_view wanted) {
    Query ahead = *this;
    if (!has_more() || support::lower_case(ahead.word()) != wanted) return false;
    *this = ahead;
    return true;
  }

  std::string_view rest_;
};

}  // namespace

std::vector<model::Selection> selections_in(std::string_view query, bool across_ranks) {
  return Query(query).read(across_ranks);
}

}  // namespace sonde::config
