#include "miniapps/transfer/options.hpp"

#include <fmt/core.h>

#include "miniapps/common/errors.hpp"

namespace transfer {
namespace {

using Count = std::optional<std::uint64_t>;

constexpr const char* examples =
    "  transfer                                        does asynchronous copying help here?\n"
    "  transfer -P cuda-activity-report,cuda.memcpy\n"
    "  transfer -m sweep --json sweep.json\n"
    "  transfer -m pipeline --streams 2 --work 500\n"
    "  mpirun -n 2 transfer -m ranks                   latency and bandwidth over MPI\n";

constexpr const char* modes =
    "Modes (-m):\n"
    "  to-device   blocking and asynchronous, from pageable and pinned memory; and the ring\n"
    "  to-host     the same, the other way\n"
    "  on-device   within the device's memory\n"
    "  both        to the device and to the host, in turn and at once (cuda)\n"
    "  sweep       single copies of every size, with latency and half-bandwidth size\n"
    "  pipeline    copy, compute and copy back in chunks, over several streams (cuda)\n"
    "  ranks       latency and bandwidth between pairs of MPI ranks; it needs no GPU\n"
    "  peers       from each GPU of this node to each other one (cuda)\n"
    "  memory      checks a pattern over most of the GPU's memory\n";

constexpr std::uint64_t usual_message_floats = std::uint64_t{1} << 20U;
constexpr std::uint64_t most_message_floats = 500'000'000;  ///< MPI counts bytes in an int

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  Count floats;
  Count copies;
  Count ring_bytes;
  Count streams;
  Count chunks;
  Count work;
  miniapp::CommandLine line(
      "transfer",
      "Copies between the host and a GPU, or between ranks. All data is checked on arrival.",
      examples);
  line.add_choice("-m,--mode", options.mode, mode_names, "What to measure; --list says more");
  line.add_count("-n,--floats", floats, 1, 100'000'000'000,
                 "In one copy (default 160000000; between ranks 1048576), or in all for -m memory");
  line.add_count("-c,--copies", copies, 1, 1'000'000, "Copies in each measurement (default 10)");
  line.add_count("--ring-bytes", ring_bytes, 4096, 1U << 30U,
                 "In each of a thread's two pinned buffers (default 4194304)");
  line.add_count("--streams", streams, 1, 128, "Of the pipeline (default 4)");
  line.add_count("--chunks", chunks, 1, 100'000, "Of the pipeline (default 32)");
  line.add_count("--work", work, 0, 1'000'000,
                 "The pipeline's additions to each float (default 2000)");
  const auto common = line.parse(argc, argv, backends, modes);
  if (!common) return std::nullopt;

  options.common = *common;
  if (options.mode == Mode::ranks) {
    if (common->device || ring_bytes || (!common->backend.empty() && common->backend != "openmp")) {
      throw miniapp::BadInput(
          "-m ranks sends from the host's memory, so it takes no --device, no --ring-bytes, and no "
          "--backend but openmp");
    }
    if (floats > most_message_floats)
      throw miniapp::BadInput(
          fmt::format("-n: a message holds at most {} floats", most_message_floats));
    options.floats = usual_message_floats;
  } else if (common->backend.empty()) {
    options.common.backend = "cuda";  // there is nothing to fall back to
  }
  if (options.mode == Mode::memory) options.floats = 0;
  options.floats = floats.value_or(options.floats);
  options.copies = copies.value_or(options.copies);
  options.ring_bytes = ring_bytes.value_or(options.ring_bytes);
  options.streams = streams.value_or(options.streams);
  options.chunks = std::min(chunks.value_or(options.chunks), options.floats);
  options.work = work.value_or(options.work);
  const std::string& mode = mode_names.at(static_cast<std::size_t>(options.mode));
  if (options.mode != Mode::pipeline && (streams || chunks || work)) {
    throw miniapp::BadInput("--streams, --chunks and --work are for -m pipeline");
  }
  if (copies && (options.mode == Mode::sweep || options.mode == Mode::pipeline ||
                 options.mode == Mode::memory)) {
    throw miniapp::BadInput(fmt::format("-c/--copies does not apply to -m {}; see --repeat", mode));
  }
  if (common->backend == "kokkos" &&
      (options.mode == Mode::both || options.mode == Mode::pipeline ||
       options.mode == Mode::peers)) {
    throw miniapp::BadInput(fmt::format("-m {} needs the cuda backend's streams", mode));
  }
  return options;
}

}  // namespace transfer
