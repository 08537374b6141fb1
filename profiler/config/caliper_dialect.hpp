// Configuration strings that were written for Caliper, and that nobody checks before the job runs.
// They are put into words that Configuration accepts, without what Sonde cannot follow.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "config/grammar.hpp"

namespace sonde::config {

struct Translation {
  std::string text;
  std::vector<std::string> warnings;  ///< one for each item that is left out
};

/// It knows the options and the recipes that a program has defined. The functions that take JSON or
/// a file throw ConfigError.
class CaliperDialect {
 public:
  /// What may be left out. Any other fault stays in the text, for Configuration to report.
  enum class Tolerance {
    what_caliper_has,
    any_item,
  };
  using OnUnknown = std::function<void(const Item&)>;

  /// Of an option, or a list of them.
  void define_options(std::string_view json);
  /// Only its name is kept: it is a recipe that Sonde lacks.
  void define_recipe(std::string_view json);
  /// A JSON file of recipes and options.
  void load(const std::string& path);

  /// Whether the option is the program's own. If so, it is set for the recipe, or with an empty
  /// name for all.
  bool set_default(const std::string& recipe, const std::string& option, const std::string& value);

  /// With `on_unknown`, it gets the items at the top level that neither Caliper nor Sonde has.
  Translation translate(std::string_view text, Tolerance tolerance,
                        const OnUnknown& on_unknown = {});

  struct Definition {
    std::map<std::string, std::string> queries;  ///< by level: `local` or `cross`
    std::vector<std::string> inherited;
    bool has_settings = false;  ///< for Caliper's services
  };

 private:
  class Translator;

  std::map<std::string, Definition> options_;
  std::set<std::string> recipes_;
  std::map<std::string, std::vector<Item>> defaults_;  ///< by recipe; the first of a name counts
};

/// False on the ranks but the first, where a launcher has said which this is. They all have the
/// same configuration, and one warning is enough.
bool speaks_for_the_job();

}  // namespace sonde::config
