// A profile or a timeline from a file of any format that Sonde reads, which its content tells.
#pragma once

#include <filesystem>
#include <span>

#include "analysis/timeline.hpp"
#include "input/import.hpp"
#include "input/result.hpp"

namespace sonde::input {

struct Saved : Import {
  std::optional<Table> table;  ///< unless it is a sonde-profile or a result
  /// Of miniapps, one for each file. `profiles` then has the first of them.
  std::vector<Result> results{};
};

/// Throws BadFile.
Saved parse(std::string_view text);

/// The same, with the path in the message. Throws std::system_error if the file cannot be read.
Saved load(const std::filesystem::path& path);

/// One such file, sonde-profiles of different ranks of one job, or any results of miniapps.
Saved load_ranks(std::span<const std::string> paths);

bool is_trace(std::string_view start);

/// Gives the sink what the run gave the trace's writer, a part at a time, and then finishes it.
/// Throws as load() does, maybe after some events. Whatever the file holds, frames and tracks are
/// those of the header, no rank comes twice, a track's times never fall, and an end has its begin.
void play_trace(const std::filesystem::path& path, model::TraceSink& sink);

}  // namespace sonde::input
