// A --model file of either format. See docs/survey.md.
#pragma once

#include <functional>

#include "miniapps/acoustic/problem.hpp"

namespace acoustic {

constexpr int min_depth = 3;  ///< points along z: Devito's receivers are on the third
constexpr double min_spacing = 1e-6;
constexpr double max_spacing = 1e6;
constexpr double too_fast = 100;  ///< km/s; sound in diamond does 18

struct ModelFile {
  std::string path;
  std::string what;        ///< for messages, such as "/velocity in 'earth.h5'"
  std::vector<int> shape;  ///< two sides, or three
  double unit = 1;         ///< how many of the file's units make 1 km/s
  std::string advice_on_units;

  // In metres, with a value for each side; empty if the file does not say.
  std::vector<double> spacing;
  std::vector<double> origin;
  std::vector<double> source;

  std::string spacing_error;       ///< why the run needs --spacing, if it does
  std::vector<std::string> notes;  ///< on what the file has that is not used, or was assumed

  /// Reads a box of points, in the file's unit.
  std::function<void(const Box&, double*)> read;
};

/// These throw BadInput if the file is not a model, and MissingResource if it cannot be opened.
ModelFile open_hdf5_model(const std::string& path, const std::string& dataset);

/// `shape` is that of -d, if any. It tells how traces without line numbers are arranged.
ModelFile open_segy_model(const std::string& path, const std::vector<int>& shape);

/// Throws BadInput unless the sides suit a model.
std::vector<int> checked_shape(const std::string& what, const std::vector<std::uint64_t>& sides);

}  // namespace acoustic
