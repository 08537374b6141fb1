// acoustic's command line: Devito's flags and some more.
#pragma once

#include "miniapps/acoustic/problem.hpp"
#include "miniapps/stencil/options.hpp"

namespace acoustic {

enum class Autotune { off, basic, aggressive, max };

struct Options {
  stencil::Options shared;
  Problem problem;  ///< without the grid, the survey and the time axis
  Autotune autotune = Autotune::off;
  TimeAxis time;

  // Empty if not given.
  std::string model;
  std::string dataset;  ///< of the model
  std::string receivers;
  std::string shots;
  std::string wavelet;
  std::optional<std::uint64_t> dimensions;
  std::vector<int> shape;
  std::vector<double> spacing;
  std::vector<double> origin;
  std::vector<double> source;
};

/// Nothing if there is no more to do, as after --help. Throws BadInput.
std::optional<Options> parse_options(int argc, char** argv);

/// As stencil::check_files().
void check_files(const Options& options);

}  // namespace acoustic
