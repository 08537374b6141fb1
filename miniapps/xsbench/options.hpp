// XSBench's command line.
#pragma once

#include "miniapps/lookup/options.hpp"
#include "miniapps/xsbench/problem.hpp"

namespace xsbench {

inline const std::vector<std::string> grid_names{"unionized", "nuclide", "hash"};

enum class Binary { none, read, write };

struct Options {
  lookup::Options shared;
  Problem problem;
  bool has_bins = false;  ///< from -h
  Binary binary = Binary::none;
  std::string data_file;
};

/// Nothing if --help, --version or --list has been answered. Throws BadInput.
std::optional<Options> parse_options(int argc, char** argv);

/// Settles the variant, and the search index that it needs.
void settle_for(const miniapp::Device& device, Options& options);

}  // namespace xsbench
