#pragma once

#include <string>
#include <vector>

#include "model/sheet.hpp"

namespace sonde::output {

/// One sentence for each thing that a reader must know before trusting the figures.
std::vector<std::string> notes(const model::Sheet& sheet);

}  // namespace sonde::output
