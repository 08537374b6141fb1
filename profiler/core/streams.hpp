// The standard streams as the program was given them. It may close them, and its next file then
// takes their number, so nothing is written to a descriptor without looking at what it is.
#pragma once

#include <string_view>

namespace sonde::core::streams {

enum class Stream { out = 1, error = 2 };

/// Notes what the streams are, and holds nothing open. For when the library is loaded.
void remember() noexcept;

/// Keeps a stream within reach for a report, whatever the program does to its descriptor. Not for
/// two threads at once.
void keep(Stream stream) noexcept;

/// The descriptor that keeps stderr; negative if there is none.
int kept_stderr() noexcept;

/// A descriptor under which the stream is open now; negative if there is none.
int descriptor_of(Stream stream) noexcept;

/// Whether all of the text was written. Text for a stderr that is out of reach is added to
/// sonde-PID.txt in the working directory.
bool write(Stream stream, std::string_view text) noexcept;

}  // namespace sonde::core::streams
