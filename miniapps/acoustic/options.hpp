// acoustic's command line: Devito's flags and some more.
#pragma once

#include "miniapps/acoustic/problem.hpp"
#include "miniapps/stencil/options.hpp"

namespace acoustic {

enum class Autotune { off, basic, aggressive, max };

struct Options {
  stencil::Options shared;
  Problem problem;  ///< without the shape, the spacing and the time axis
  std::string model;
  Autotune autotune = Autotune::off;

  // As given.
  std::optional<Index3> shape;
  std::optional<double> spacing;
  std::optional<double> dt;
  std::optional<double> end_time;
  std::optional<std::uint64_t> steps;
};

/// Nothing if there is no more to do, as after --help. Throws BadInput.
std::optional<Options> parse_options(int argc, char** argv);

/// The problem with its shape and spacing, which may come from the model file.
Problem settle_grid(const Options& options);

}  // namespace acoustic
