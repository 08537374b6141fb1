// What the program has written and its runtime still buffers. That output goes before a report: it
// then has its disk space, and is not lost if the process is killed while the report is made.
// Output that could not be written now is left, so that the program meets that error itself.
#pragma once

namespace sonde::session {

void flush_pending_stdout() noexcept;

/// Of all C streams and all of gfortran's units, which exit() flushes only after the profiler's
/// end.
void flush_all_pending_output() noexcept;

}  // namespace sonde::session
