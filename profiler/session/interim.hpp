// The thread that writes interim profiles, for flush.interval.
#pragma once

namespace sonde::session {

/// Starts the thread, unless it is running. It lasts as long as the program.
void keep_interim_profiles();

}  // namespace sonde::session
