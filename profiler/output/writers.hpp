// The writers that recipes end in: pure functions from profiles to the bytes of a report.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "model/sheet.hpp"
#include "output/encodings.hpp"

namespace sonde::output {

struct LoopLayout {
  bool summary = true;
  bool series = true;
  std::uint64_t block_iterations = 0;  ///< 0 if blocks are by time
  std::uint64_t block_ns = 500'000'000;
  std::size_t max_blocks = 20;
  std::function<bool(std::string_view)> targets;
};

/// What a report shows beyond its basic columns.
struct Layout {
  bool calls = false;
  bool visit_stats = false;
  bool gpu_time = false;
  bool gpu_busy = false;
  bool gpu_energy = false;
  bool gpu_counters = false;
  bool copies = false;
  bool kernels = false;
  bool inclusive_time = false;
  bool exclusive_time = false;
  bool host_peak = false;
  bool gpu_peak = false;
  bool message_sizes = false;
  bool message_counts = false;
  bool matrix = false;
  bool threads = false;
  bool ranks = false;
  bool call_paths = false;
  bool metadata = false;
  bool order_by_time = false;
  std::size_t max_column_width = 48;
  std::size_t max_functions = 20;
  std::size_t max_findings = 6;
  double least_share = 0.01;  ///< of the run, for a finding
  LoopLayout loops;
  Encoding encoding = Encoding::json_split;  ///< of a table file
};

/// A table for people, or a file of spreads. Each rank tabulates its own profile, and the sheets
/// are merged for printing.
struct TextWriter {
  model::Sheet (*tabulate)(const model::Profile&, const Layout&);
  std::string (*print)(const model::Sheet&, const Layout&);

  /// Of at least one profile.
  [[nodiscard]] model::Sheet merged(std::span<const model::Profile> profiles,
                                    const Layout& layout) const {
    model::Sheet sheet = tabulate(profiles[0], layout);
    for (const model::Profile& profile : profiles.subspan(1))
      sheet.merge(tabulate(profile, layout));
    return sheet;
  }

  std::string operator()(const model::Profile& profile, const Layout& layout) const {
    return print(tabulate(profile, layout), layout);
  }
};

/// A file that keeps the ranks apart. There is at least one profile.
struct FileWriter {
  std::string (*write)(std::span<const model::Profile>, const Layout&);

  std::string operator()(const model::Profile& profile, const Layout& layout) const {
    return write({&profile, 1}, layout);
  }
};

extern const TextWriter runtime_report;
extern const TextWriter cuda_activity_report;
extern const TextWriter mpi_report;
extern const TextWriter openmp_report;
extern const TextWriter sample_report;
extern const TextWriter loop_report;
extern const TextWriter advice;
extern const TextWriter roofline;

/// Without a timeline; output/html.hpp has one with.
extern const FileWriter html_report;

// Table files.
extern const TextWriter spot;
extern const FileWriter region_profile;
extern const FileWriter cuda_activity_profile;

/// Sonde's own lossless format, whatever the layout.
extern const FileWriter sonde_profile;

}  // namespace sonde::output
