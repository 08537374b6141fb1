// From a profile to the figures that reports show.
#pragma once

#include "model/sheet.hpp"

namespace sonde::analysis {

enum class Kernels {
  none,
  own,    ///< an entry for each kernel, under the row that launched it
  below,  ///< and under every row above that, the longest first
};

/// Entry n has the figures of row n. The entries of kernels follow those of all rows.
model::Sheet figures_of(const model::Profile& profile, Kernels kernels = Kernels::none);

/// In a sheet of one rank whose profile came from a table file, marks what that file lacks.
void mark_lacking(model::Sheet& sheet);

/// Adds a row's count and sizes of messages to an entry.
void add_messages(const std::map<model::Use, model::Amounts>& uses, model::Sheet& sheet,
                  std::size_t entry);

}  // namespace sonde::analysis
