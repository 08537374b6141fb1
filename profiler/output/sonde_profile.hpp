// Reading Sonde's own format, which output::sonde_profile writes. See docs/formats.md.
#pragma once

#include <string_view>

#include "model/profile.hpp"

namespace sonde::output {

/// A profile for each rank.
/// Throws std::runtime_error, naming the cause, if `text` is not a profile of a known version.
std::vector<model::Profile> read_sonde_profile(std::string_view text);

}  // namespace sonde::output
