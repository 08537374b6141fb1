// Reads Sonde's own packets in a file of output.format=perfetto.
#pragma once

#include "input/file.hpp"
#include "input/trace_player.hpp"

namespace sonde::input {

bool is_sonde_perfetto(std::string_view start);

/// Throws BadFile.
void play_perfetto(File& file, TracePlayer& player);

}  // namespace sonde::input
