// A miniapp's --json file, and which results may be joined or compared. See docs/formats.md.
#pragma once

#include "model/profile.hpp"

namespace sonde::input {

struct Result {
  /// The miniapp, backend, variant, device and build. An older file lacks the build.
  model::Metadata setup;
  model::Metadata parameters;
  model::Metadata occasion;  ///< the host, date and command, in which repeated runs may differ
  double seconds = 0;
  double seconds_min = 0;
  double seconds_max = 0;
  std::uint64_t runs = 0;
  double rate = 0;
  std::string rate_unit;
  bool is_valid = true;
  std::string verification;
  std::map<std::string, double> figures;

  /// All that repeated runs have in common: the setup and the parameters.
  [[nodiscard]] model::Metadata identity() const;

  /// What decides the work. Only the times of one problem can be compared.
  [[nodiscard]] model::Metadata problem() const;

  /// One region, which has the miniapp's name and the median time.
  [[nodiscard]] model::Profile profile() const;
};

/// Such as "nx: 32 and 64, threads: 1 and 2". Empty if the two are equal.
std::string differences(const model::Metadata& one, const model::Metadata& other);

}  // namespace sonde::input
