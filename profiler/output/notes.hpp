#pragma once

#include <string>
#include <vector>

#include "model/profile.hpp"

namespace sonde::output {

/// One sentence for each thing that a reader must know before trusting the figures.
std::vector<std::string> notes(const model::Profile& profile);

}  // namespace sonde::output
