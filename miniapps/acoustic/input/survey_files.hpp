// The files of --receivers, --shots and --wavelet. See docs/survey.md. These throw BadInput.
#pragma once

#include "miniapps/acoustic/problem.hpp"

namespace acoustic {

using Notes = std::vector<std::string>;

/// Places within the problem's model.
std::vector<Point> read_places(const std::string& path, const Problem& problem, Notes& notes);

/// A file without times has an amplitude for each step of `dt`.
Wavelet read_wavelet(const std::string& path, std::optional<double> dt, Notes& notes);

/// Throws if a wavelet is too short for the steps to see, as when its times are in seconds.
void require_resolved(const std::string& path, const Problem& problem);

}  // namespace acoustic
