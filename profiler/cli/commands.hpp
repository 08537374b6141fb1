// The subcommands, and the options that command_line.cpp fills in for each. Each returns the exit
// status.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/metric.hpp"

namespace sonde::cli {

/// Runs the subcommand that the first word names. Throws BadInput or Help.
int dispatch(std::span<char*> words);

struct RunOptions {
  std::string config;
  std::span<char*> command;  ///< a null pointer follows the last word
};
/// The process becomes the command, so this function returns only if that fails.
int run(const RunOptions& options);

struct ReportOptions {
  std::string config;
  std::vector<std::string> files;  ///< may be empty, as for `-P help`
};
int report(const ReportOptions& options);

struct ConvertOptions {
  std::optional<std::string> format;
  model::MetricNames metrics;
  std::filesystem::path input, output;
};
int convert(const ConvertOptions& options);

struct DiffOptions {
  std::optional<std::string> fail_above;
  std::string floor = "0.01";
  std::string format = "text";
  bool shows_all = false;
  model::MetricNames metrics;
  std::filesystem::path before, after;
};
int diff(const DiffOptions& options);

struct HtmlOptions {
  std::filesystem::path page = "report.html";
  std::vector<std::string> files;
};
int html(const HtmlOptions& options);

struct CalibrateOptions {
  std::optional<std::string> threads, only;
};
int calibrate_machine(const CalibrateOptions& options);

inline std::filesystem::path library_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

}  // namespace sonde::cli
