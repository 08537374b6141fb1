// transfer's command line.
#pragma once

#include "miniapps/common/command_line.hpp"

namespace transfer {

enum class Mode { to_device, to_host, on_device, both, sweep, pipeline, ranks, peers, memory };

inline const std::vector<std::string> mode_names{
    "to-device", "to-host", "on-device", "both", "sweep", "pipeline", "ranks", "peers", "memory"};

constexpr std::array<std::string_view, 2> backends{"cuda", "kokkos"};

struct Options {
  miniapp::CommonOptions common;
  Mode mode = Mode::to_device;
  std::uint64_t floats = 160'000'000;  ///< for Mode::memory, 0 stands for most of it
  std::uint64_t copies = 10;
  std::uint64_t ring_bytes = std::uint64_t{4} << 20U;  ///< in each of a thread's two buffers

  // Of the pipeline.
  std::uint64_t streams = 4;
  std::uint64_t chunks = 32;
  std::uint64_t work = 2000;  ///< additions to each float
};

/// Nothing if --help, --version or --list has been answered. Throws BadInput.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace transfer
