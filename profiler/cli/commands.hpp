// The subcommands, which return the exit status, and how they end early. A std::runtime_error that
// is not named here is a missing resource.
#pragma once

#include <fmt/format.h>

#include <filesystem>

#include "config/configuration.hpp"
#include "config/grammar.hpp"
#include "config/values.hpp"
#include "core/guest.hpp"

namespace sonde::cli {

/// What the command line says. Each subcommand has only some of the options.
struct Arguments {
  std::vector<std::string> operands;
  std::string config;
  model::MetricNames metrics;
  std::optional<std::string> format, page, fail_above, floor, threads, only, if_missing;
  std::vector<std::pair<std::string, std::string>>
      changes;  ///< options of whatif, with their values
  bool has_ideal_network = false;
  bool shows_all = false;
  bool omits_source = false;
};

/// The process becomes the command, so this function returns only if that fails.
int run(const Arguments& given);
int report(const Arguments& given);
int convert(const Arguments& given);
int diff(const Arguments& given);
int html(const Arguments& given);
int what_if(const Arguments& given);
int calibrate_machine(const Arguments& given);

/// The text goes to stdout, and the status is 0.
struct Help : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using BadInput = config::ConfigError;

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> reason, Values&&... values) {
  throw BadInput(fmt::format(reason, std::forward<Values>(values)...));
}

/// An option's value through `parse`, whose BadInput is made to name the option.
auto parsed(const std::string& option, const std::string& value, auto parse) try {
  return parse(value);
} catch (const BadInput& error) {
  refuse("{}: {}", option, error.what());
}

/// Throws BadInput or Help.
inline config::Configuration configure(const std::string& text) {
  if (config::Configuration::asks_for_help(text)) throw Help(config::help_text());
  config::Configuration configuration;
  configuration.add(text);
  return configuration;
}

inline std::filesystem::path library_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

}  // namespace sonde::cli
