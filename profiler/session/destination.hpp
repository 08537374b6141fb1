// Where a report goes.
#pragma once

#include <filesystem>
#include <memory>

#include "config/configuration.hpp"
#include "core/guest.hpp"
#include "support/whole_file.hpp"

namespace sonde::session {

/// Whether a program may still need the disk that a report goes to.
enum class Stage : std::uint8_t { no_program, beside_program, at_exit };

class Destination {
 public:
  /// For all destinations. Not thread-safe.
  static void set_stage(Stage stage) { stage_ = stage; }
  static Stage stage() { return stage_; }
  /// What a report must leave free on its disk.
  static support::Headroom headroom();

  /// Fixes a relative path against the directory of the run.
  explicit Destination(const config::Report& report);

  /// Throws std::system_error or config::ConfigError if it is already plain that the report could
  /// not be written.
  void check() const;

  /// Keeps the standard streams that it may write to, in case the program closes them.
  void keep_streams() const;

  /// Where large scratch data may go; empty if this is no file.
  [[nodiscard]] std::filesystem::path directory() const;
  [[nodiscard]] bool is_compressed() const { return pattern_.ends_with(".gz"); }

  /// Empty for stdout and stderr.
  [[nodiscard]] std::filesystem::path path(const model::Metadata& metadata) const;

  /// Throws std::exception.
  void put(const std::string& content, const model::Metadata& metadata) const;
  /// If put() fails, says why and writes to stderr instead, if there is room for it.
  void write(const std::string& content, const model::Metadata& metadata) const;

  /// Writes a file that the next one, or the report itself, replaces. A `rank` is part of its
  /// name. On failure, it throws std::exception and leaves the file from before.
  void write_interim(const std::string& content, const model::Metadata& metadata,
                     std::optional<int> rank) const;
  /// Of the first failure only.
  void warn_of_interim(const std::exception& error) const;
  /// Once another rank has written the report.
  void remove_interim() const;

  // For a trace, which is too large for a string. Both functions throw std::exception.

  void stream(const support::Producer& produce, const model::Metadata& metadata) const;

  /// `produce` writes an OTF2 archive of the name and in the directory that it is given. The
  /// archive is then moved into place, under a name that no other file has.
  void write_archive(const std::function<void(const std::string&, const std::string&)>& produce,
                     const model::Metadata& metadata) const;

 private:
  struct Interim {
    std::filesystem::path wanted;
    std::filesystem::path used;  ///< empty if there is none
    bool has_warned = false;
  };

  /// Writes a file in place of the interim one, if any, and returns its name.
  std::filesystem::path supersede(const std::filesystem::path& wanted,
                                  const support::Producer& produce) const;
  [[nodiscard]] support::Producer producer_of(const std::string& content) const;
  [[nodiscard]] std::optional<core::streams::Stream> standard_stream() const;
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;
  [[nodiscard]] std::filesystem::path first_known_path() const;

  static inline Stage stage_ = Stage::no_program;

  std::string pattern_;
  std::filesystem::path directory_;
  std::filesystem::path extension_;
  bool append_;
  std::shared_ptr<Interim> interim_ = std::make_shared<Interim>();  ///< of all copies
};

}  // namespace sonde::session
