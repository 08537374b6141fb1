// XSBench's command line.
#pragma once

#include "miniapps/common/result.hpp"
#include "miniapps/xsbench/problem.hpp"

namespace xsbench {

struct Options {
  miniapp::CommonOptions common;
  Problem problem;
  Method method;
  std::vector<std::string> remarks;  ///< on options that were given and do not apply
};

/// Nothing if --help or --version has been answered. Throws BadInput.
std::optional<Options> parse_options(int argc, char** argv);

/// For --list.
std::string list_variants();

/// The problem and the method under the names that --json and the profiler's metadata use.
std::map<std::string, miniapp::Value> parameters_of(const Options& options);

}  // namespace xsbench
