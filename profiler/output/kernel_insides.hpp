// What `cuda.stalls` and `cuda.metrics` add to the table of kernels, in any of its forms.
#pragma once

#include "analysis/kernels.hpp"
#include "output/options.hpp"

namespace sonde::output {

/// A figure of `cuda.metrics`.
struct UnitColumn {
  const char* key;
  const char* title;
  int decimals;
  std::optional<double> (*value)(const analysis::Kernel& kernel);
};

std::span<const UnitColumn> unit_columns();
/// What binds the kernel, or why that is unknown.
std::string bound_of(const analysis::Kernel& kernel);

struct StallShare {
  model::inside::StallWords words;
  double percent;  ///< of the kernel's samples
};

struct StalledLine {
  model::inside::Line line;
  double percent;
  std::string_view stall;  ///< its most frequent
  std::string text;        ///< empty unless the file can be read
};

/// Both have the largest first, leave out what is small, and are empty for a kernel with few
/// samples.
std::vector<StallShare> stalls_of(const analysis::Kernel& kernel);
std::vector<StalledLine> stalled_lines_of(const analysis::Kernel& kernel, bool with_text);

/// The parts of kernel-report that the options ask for.
std::string insides_text(const analysis::KernelTable& table, const Options& options);

}  // namespace sonde::output
