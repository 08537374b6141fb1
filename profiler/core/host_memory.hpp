// The resident memory of the process, for mem.highwatermark.
#pragma once

#include "core/clock.hpp"

namespace sonde::core::host_memory {

/// Starts a thread that looks once a millisecond while a recording needs it. False if the
/// thread cannot start.
bool watch();

/// Looks now, unless the last look was so recent that little can have changed. Any thread may call
/// this.
void refresh(Ticks now) noexcept;

}  // namespace sonde::core::host_memory
