// The problem that the options and their files describe.
#pragma once

#include "miniapps/acoustic/input/model_file.hpp"
#include "miniapps/acoustic/input/survey_files.hpp"
#include "miniapps/acoustic/options.hpp"

namespace acoustic {

struct Inputs {
  Problem problem;  ///< without the time axis
  ModelFile model;
  Notes notes;
};

/// Throws BadInput. An option comes before what the model file says.
Inputs read_inputs(const Options& options);

}  // namespace acoustic
