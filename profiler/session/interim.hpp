// The thread that writes interim profiles, for flush.interval.
#pragma once

namespace sonde::session {

/// Starts it, unless that has been done. It lasts as long as the program.
void keep_interim_profiles();

}  // namespace sonde::session
