// An open file of segyio's.
#pragma once

#include <segyio/segy.h>

#include <array>
#include <memory>

namespace acoustic::segy {

using File = std::unique_ptr<segy_file, int (*)(segy_file*)>;
using BinaryHeader = std::array<char, SEGY_BINARY_HEADER_SIZE>;
using TraceHeader = std::array<char, SEGY_TRACE_HEADER_SIZE>;

inline File open(const char* path, const char* mode) { return {segy_open(path, mode), segy_close}; }

}  // namespace acoustic::segy
