// From configuration strings to the reports that they ask for.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "config/catalog.hpp"

namespace sonde::config {

struct Report {
  const Recipe* recipe;
  Settings settings;

  /// What it must say so if it lacks.
  [[nodiscard]] model::Features required() const;
  [[nodiscard]] model::Features needs() const {
    const model::Features all = required() | settings.welcome;
    return (all & model::feature::graph) != 0 ? all | model::feature::events : all;
  }
  /// Whether it is made of events, and does not only welcome them.
  [[nodiscard]] bool keeps_all_events() const {
    return (required() & (model::feature::events | model::feature::graph)) != 0;
  }
  [[nodiscard]] bool has_output() const { return !recipe->default_output.empty(); }

  /// The rows, metadata and caveats that it is about.
  [[nodiscard]] model::Profile view_of(model::Profile profile) const;

  /// What its writer, which it must have, makes of the views of all ranks.
  [[nodiscard]] std::string text_of(std::span<const model::Profile> views) const;

  /// Whether the ranks of a job make one report together. An output that is named after the rank,
  /// the process or the host asks for one from each.
  [[nodiscard]] bool is_merged() const;
};

/// Functions that take words throw ConfigError, after which the object is half changed: work on a
/// copy to be able to go back.
class Configuration {
 public:
  void add(std::string_view text);

  /// For recipes added later: the one named, or all if `recipe` is empty.
  void set_default(const std::string& recipe, const std::string& option, const std::string& value);

  [[nodiscard]] const std::vector<Report>& reports() const { return reports_; }

  // Of all reports.
  [[nodiscard]] model::Features required() const;
  [[nodiscard]] model::Features needs() const;

  /// A warning for each top-level option that no recipe has taken up.
  [[nodiscard]] std::vector<std::string> warnings() const;

  static std::string warning_about(std::string_view unused_option);

  /// The top-level options that no recipe has taken up.
  [[nodiscard]] const std::set<std::string_view>& unused_options() const { return unused_; }

  /// Whether `help` is among the items.
  static bool asks_for_help(std::string_view text);

  struct Choice {
    const Option* option;
    std::string value;
  };

 private:
  /// `is_beside_files` says that some recipe of the configuration writes a profile or a trace.
  void add_report(const Recipe& recipe, std::vector<Choice> choices, bool is_beside_files);

  std::vector<Report> reports_;
  std::vector<Choice> top_level_;
  std::map<const Recipe*, std::vector<Choice>> recipe_defaults_;
  std::set<std::string_view> unused_;
};

}  // namespace sonde::config
