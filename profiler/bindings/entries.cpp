// What libsonde exports for other languages and for the Caliper layer.
#include <fmt/core.h>
#include <sonde/sonde.h>

#include <vector>

#include "config/configuration.hpp"
#include "config/grammar.hpp"
#include "support/text.hpp"

namespace {

using namespace sonde::config;

/// For each recipe, its name and its help.
const auto& recipe_texts() {
  static const auto* const texts = [] {
    auto* all = new std::vector<std::pair<std::string, std::string>>;
    for (const Recipe& recipe : recipes()) {
      std::string& help = all->emplace_back(recipe.name, recipe.help).second;
      for (const Option& option : options()) {
        if (recipe.has(option.traits))
          help += fmt::format("\n  {:<26} {}", option.name, option.help);
      }
    }
    return all;
  }();
  return *texts;
}

}  // namespace

void sonde_begin_n(const char* name, size_t length) {
  if (sonde_detail_on() != 0) return sonde_detail_begin(name, length);
  ++sonde_detail_unmeasured;
}

void sonde_begin_loop_n(const char* name, size_t length) {
  if (sonde_detail_on() != 0) return sonde_detail_begin_loop(name, length);
  ++sonde_detail_unmeasured;
}

void sonde_end_n(const char* name, size_t length) {
  if (sonde_detail_on() != 0) return sonde_detail_end(name, length);
  --sonde_detail_unmeasured;
}

void sonde_count_iteration(void) { sonde_iteration(); }

const char* sonde_check_config(const char* config) try {
  thread_local std::string fault;
  try {
    const std::string_view text = config != nullptr ? config : "";
    if (!Configuration::asks_for_help(text)) {
      Configuration().add(text);
      return nullptr;
    }
    fault = help_text();
  } catch (const ConfigError& error) {
    fault = sonde::support::without_controls(error.what());
  }
  return fault.c_str();
} catch (const std::exception&) {
  return "the configuration could not be checked";
}

const char* sonde_recipe_name(size_t index) try {
  return index < recipe_texts().size() ? recipe_texts()[index].first.c_str() : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

const char* sonde_recipe_help(const char* recipe) try {
  for (const auto& [name, help] : recipe_texts()) {
    if (recipe != nullptr && name == recipe) return help.c_str();
  }
  return nullptr;
} catch (const std::exception&) {
  return nullptr;
}
