// rsbench's command line.
#pragma once

#include "miniapps/lookup/options.hpp"
#include "miniapps/rsbench/problem.hpp"

namespace rsbench {

struct Options {
  lookup::Options shared;
  Problem problem;
};

/// Nothing if --help, --version or --list has been answered. Throws BadInput.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace rsbench
