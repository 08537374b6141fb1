// The writers that recipes end in: pure functions from profiles to the bytes of a report.
#pragma once

#include <span>

#include "output/options.hpp"

namespace sonde::output {

using model::MetricId;
using model::PathId;
using model::Profile;
using model::root_path;
using model::Summary;

/// A table for people, or a file of spreads. Each rank tabulates its own profile, and the summaries
/// are merged for printing.
struct TextWriter {
  Summary (*tabulate)(const Profile&, const Options&);
  std::string (*print)(const Summary&, const Options&);

  /// Of at least one profile.
  [[nodiscard]] Summary merged(std::span<const Profile> profiles, const Options& options) const {
    Summary summary = tabulate(profiles[0], options);
    for (const Profile& profile : profiles.subspan(1)) summary.merge(tabulate(profile, options));
    return summary;
  }

  std::string operator()(const Profile& profile, const Options& options) const {
    return print(tabulate(profile, options), options);
  }
};

/// A file that keeps the ranks apart. There is at least one profile.
struct FileWriter {
  std::string (*write)(std::span<const Profile>, const Options&);

  std::string operator()(const Profile& profile, const Options& options) const {
    return write({&profile, 1}, options);
  }
};

extern const TextWriter runtime_report;
extern const TextWriter gpu_activity_report;
extern const TextWriter kernel_report;
extern const TextWriter mpi_report;
extern const TextWriter openmp_report;
extern const TextWriter sample_report;
extern const TextWriter loop_report;
extern const TextWriter wait_report;
extern const TextWriter advice;
extern const TextWriter roofline;

/// Without a timeline; output/html.hpp has one with.
extern const FileWriter html_report;

// Table files.
extern const TextWriter spot;
extern const FileWriter region_profile;
extern const FileWriter gpu_activity_profile;
extern const FileWriter sample_profile;

/// Sonde's own lossless format, whatever the options.
extern const FileWriter sonde_profile;

/// Some metrics of a table file as a tree, whatever they mean. With several ranks each has its
/// least, mean and most.
std::string table_file_report(const model::TableFile& table, std::span<const std::size_t> metrics,
                              const Options& options);

/// A table for each channel beside the tree, such as a loop's figures over time.
std::string channels_report(const model::TableFile& table, const Options& options);

}  // namespace sonde::output
