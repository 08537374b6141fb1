// What a user can choose about a report, in one group for each concern.
#pragma once

#include "analysis/filter.hpp"
#include "output/encodings.hpp"

namespace sonde::output {

/// How a text report looks.
struct Layout {
  std::size_t max_column_width = 48;
  bool order_by_time = false;
  bool with_metadata = false;
  std::optional<double> min_share{};  ///< from 0 to 1; smaller rows are folded
};

/// What a report breaks its figures down by, beyond its rows.
struct Breakdown {
  bool kernels = false;
  bool threads = false;
  bool ranks = false;
  bool rank_pairs = false;
  bool call_sites = false;
  bool call_paths = false;
  bool lines = false;
  bool stalls = false;
  bool units = false;  ///< of a GPU, and how busy each kernel keeps them
  bool functions = true;
  bool modules = true;
  bool regions = true;
};

struct AdviceOptions {
  std::size_t max_findings = 6;
  double least_share = 0.01;  ///< of the run, for a finding
};

struct LoopOptions {
  bool summary = true;
  bool series = true;
  std::uint64_t block_iterations = 0;  ///< 0 if blocks are by time
  std::uint64_t block_ns = 500'000'000;
  std::size_t max_blocks = 20;
  analysis::NameTest targets;
};

/// The columns of openmp-report.
struct TeamOptions {
  bool times = true;
  bool shares = true;
};

struct Options {
  model::MetricNames metrics{};  ///< beyond the report's basic columns
  Layout layout{};
  Breakdown by{};
  AdviceOptions advice{};
  LoopOptions loops{};
  TeamOptions teams{};
  bool with_variance = false;                 ///< of spot
  bool with_series = false;                   ///< of spot
  bool with_node_order = true;                ///< of a .cali file
  std::size_t max_functions = 20;             ///< of sample-report
  Encoding encoding = Encoding::json_split;   ///< of a table file
  std::optional<Encoding> instead_of_text{};  ///< of a text report that is wanted as data
  analysis::NameTest skipped_callers{};       ///< functions that are never a call site
  bool with_source_text = true;               ///< of the web page
};

}  // namespace sonde::output
