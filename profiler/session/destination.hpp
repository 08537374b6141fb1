// Where a report goes.
#pragma once

#include <filesystem>

#include "config/configuration.hpp"
#include "support/whole_file.hpp"

namespace sonde::session {

class Destination {
 public:
  /// Fixes a relative path against the directory of the run.
  explicit Destination(const config::Report& report);

  /// Throws std::system_error or config::ConfigError if it is already plain that the report could
  /// not be written.
  void check() const;

  /// Where large scratch data may go; empty if this is no file.
  [[nodiscard]] std::filesystem::path directory() const;
  [[nodiscard]] bool is_compressed() const { return pattern_.ends_with(".gz"); }

  /// Empty for stdout and stderr.
  [[nodiscard]] std::filesystem::path path(const model::Metadata& metadata) const;

  /// Throws std::exception.
  void put(const std::string& content, const model::Metadata& metadata) const;
  /// If that fails, says why and writes to stderr instead.
  void write(const std::string& content, const model::Metadata& metadata) const;

  // For a trace, which is too large for that. These throw std::exception.

  void stream(const support::Producer& produce, const model::Metadata& metadata) const;

  /// `produce` writes an OTF2 archive of the name and in the directory that it is given. That is
  /// then moved into place, under a name that no other file has.
  void write_archive(const std::function<void(const std::string&, const std::string&)>& produce,
                     const model::Metadata& metadata) const;

 private:
  [[nodiscard]] std::FILE* standard_stream() const;
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;
  [[nodiscard]] std::filesystem::path first_known_path() const;

  std::string pattern_;
  std::filesystem::path directory_;
  std::filesystem::path extension_;
  bool append_;
};

}  // namespace sonde::session
