// How a subcommand ends early. Any other std::runtime_error is a missing resource.
#pragma once

#include "config/grammar.hpp"

namespace sonde::cli {

using BadInput = config::ConfigError;

/// The text goes to stdout, and the status is 0.
struct Help : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An option's value through `parse`, whose BadInput is made to name the option.
auto parsed(const std::string& option, const std::string& value, auto parse) {
  try {
    return parse(value);
  } catch (const BadInput& error) {
    throw BadInput(option + ": " + error.what());
  }
}

}  // namespace sonde::cli
