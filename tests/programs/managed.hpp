#pragma once

#include <sonde/sonde.hpp>

#include "tests/programs/scenarios.hpp"

/// A manager for the configuration in argument `index`, whose status and message it prints.
inline sonde::ConfigManager manager_from_argument(std::size_t index = 0) {
  sonde::ConfigManager manager;
  const sonde_status status = manager.add(arguments.at(index));
  std::printf("status %d: %s\n", status, manager.message().c_str());
  return manager;
}
