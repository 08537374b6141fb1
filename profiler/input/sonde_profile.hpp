// Reading Sonde's own format, which output::sonde_profile writes. See docs/formats.md.
#pragma once

#include "input/json.hpp"
#include "model/profile.hpp"

namespace sonde::input {

/// A profile for each rank.
std::vector<model::Profile> read_sonde_profile(const Field& file);

}  // namespace sonde::input
