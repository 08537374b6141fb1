// The samples of kernels, as the format sonde-profile keeps them. See docs/formats.md.
#pragma once

#include "model/insides.hpp"

namespace sonde::output {

std::string json_of(const model::Insides& insides);

}  // namespace sonde::output
