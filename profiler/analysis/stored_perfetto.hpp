// The fields of a TracePacket that only Sonde reads, and that Perfetto passes over.
// docs/formats.md describes them.
#pragma once

#include <cstdint>
#include <string_view>

namespace sonde::analysis::stored::perfetto {

constexpr std::string_view format_name = "sonde-perfetto";
constexpr std::uint64_t latest_version = 1;

/// Of the file, which is a Trace.
constexpr std::uint32_t packet = 1;

// Of the first packet:
constexpr std::uint32_t format = 7300;
constexpr std::uint32_t version = 7301;
// Of later ones. Each has one of the first three, which are compressed with zlib.
constexpr std::uint32_t header = 7302;
constexpr std::uint32_t events = 7303;
constexpr std::uint32_t ending = 7304;
constexpr std::uint32_t unpacked_bytes = 7305;
constexpr std::uint32_t track = 7306;  ///< of the events

}  // namespace sonde::analysis::stored::perfetto
