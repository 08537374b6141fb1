// Measuring the ceilings that a roofline lacks, by `sonde calibrate` in a process of its own.
#pragma once

#include "session/delivery.hpp"

namespace sonde::session {

/// Gives a roofline's profile the ceilings of the devices that it has work for. Its metadata then
/// has `roof.measured` or `roof.problem` if anything was tried. Call it under the lock of the
/// managers, which are paused meanwhile, and once the other ranks have ended their work too.
void measure_missing_ceilings(Delivery& delivery);

}  // namespace sonde::session
