// How a subcommand ends early. Any other std::runtime_error is a missing resource.
#pragma once

#include "config/grammar.hpp"

namespace sonde::cli {

using BadInput = config::ConfigError;

/// The text goes to stdout, and the status is 0.
struct Help : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace sonde::cli
