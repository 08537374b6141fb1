// What every report says of its run without being asked. docs/formats.md lists the keys.
#pragma once

#include "model/profile.hpp"

namespace sonde::session {

model::Metadata run_metadata();

}  // namespace sonde::session
