// The text of `-P help`, from the catalog's tables.
#include <fmt/format.h>

#include "config/catalog.hpp"

namespace sonde::config {

std::string recipes_with(unsigned traits) {
  std::vector<std::string_view> with;
  std::vector<std::string_view> without;
  for (const Recipe& recipe : recipes())
    (recipe.has(traits) ? with : without).push_back(recipe.name);
  if (without.size() == 1) return fmt::format("every recipe but {}", without[0]);
  return fmt::to_string(fmt::join(with, ", "));
}

std::string help_text() {
  std::string help =
      "A configuration is a comma-separated list of recipes and options:\n"
      "  runtime-report,region.count\n"
      "  cuda-activity-report(show_kernels,output=gpu.txt),sonde-profile\n"
      "An option in parentheses is for that recipe; outside, it is for all that have it.\n"
      "NAMES is a name, or in quotes a list of names, startswith(...) and regex(...).\n"
      "\nRecipes, with their default outputs:\n";
  for (const Recipe& recipe : recipes()) {
    const auto output =
        recipe.default_output.empty() ? "" : fmt::format(" [{}]", recipe.default_output);
    help += fmt::format("  {:<27}{}{}\n", recipe.name, recipe.help, output);
  }
  unsigned group = 0;
  for (const Option& option : options()) {
    if (option.traits != group)
      help += fmt::format("\nOptions of {}:\n", recipes_with(option.traits));
    group = option.traits;
    const bool takes_word = !option.value.empty() && !option.value.starts_with('(');
    const auto usage = fmt::format("{}{}{}", option.name, takes_word ? "=" : "", option.value);
    help += fmt::format("  {:<26} {}\n", usage, option.help);
  }
  return help;
}

}  // namespace sonde::config
