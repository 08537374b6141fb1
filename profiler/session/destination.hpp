// Where a report goes.
#pragma once

#include <filesystem>

#include "config/configuration.hpp"

namespace sonde::session {

class Destination {
 public:
  /// Fixes a relative path against the current directory. Throws std::system_error if it is
  /// already plain that the report could not be written.
  explicit Destination(const config::Report& report);

  /// If that fails, says why and writes to stderr instead.
  void write(const std::string& content, const model::Metadata& metadata) const;

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;

  std::string pattern_;
  std::filesystem::path directory_;
  std::filesystem::path extension_;
  bool append_;
};

}  // namespace sonde::session
