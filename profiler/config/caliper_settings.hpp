// Caliper's settings, from the file caliper.config and the CALI_ variables. See docs/caliper.md.
#pragma once

#include <map>
#include <string>

namespace sonde::config {

struct CaliperSettings {
  std::string config;         ///< the value of CALI_CONFIG
  std::string from_services;  ///< the recipes that come nearest to CALI_SERVICES_ENABLE
  std::map<std::string, std::string> unused;
};

/// Throws ConfigError if a file cannot be read or has a line that is no setting.
CaliperSettings read_caliper_settings();

/// Whether Sonde does what a setting asks for anyway.
bool is_always_followed(std::string_view key, std::string_view value);

}  // namespace sonde::config
