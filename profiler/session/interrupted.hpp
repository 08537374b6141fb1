#pragma once

namespace sonde::session {

/// Whether the calling thread is in a signal handler that interrupted malloc() or its like. The
/// heap may then be locked or half changed, so nothing may be allocated.
bool has_interrupted_the_allocator() noexcept;

}  // namespace sonde::session
