// -m memory: a pattern over most of the device's memory, and then its complement, so that each bit
// is seen to hold both values. All is written before any is read, so that two addresses which lead
// to one cell show too.
#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/transfer/experiment.hpp"

namespace transfer {
namespace {

constexpr double usual_share = 0.9;  ///< of the free memory; the runtime needs some for itself
constexpr std::uint64_t floats_in_a_piece = std::uint64_t{1} << 26U;

std::vector<Array> take_memory(Experiment& experiment) {
  SONDE_SCOPE("allocate");
  const std::uint64_t free = experiment.backend.free_bytes();
  std::uint64_t left = experiment.options.floats;
  if (left == 0)
    left = static_cast<std::uint64_t>(usual_share * static_cast<double>(free)) / sizeof(float);
  miniapp::require_bytes("device", std::max<std::uint64_t>(left, 1) * sizeof(float), free,
                         "Try a smaller -n.");
  std::vector<Array> pieces;
  for (; left > 0; left -= pieces.back().size)
    pieces.push_back(
        experiment.backend.allocate(Memory::device, std::min(left, floats_in_a_piece)));
  return pieces;
}

}  // namespace

void check_memory(Experiment& experiment) {
  std::vector<Array> pieces;
  miniapp::together([&] { pieces = take_memory(experiment); });
  Backend& backend = experiment.backend;
  miniapp::Result& result = experiment.result;
  std::uint64_t bytes = 0;
  for (const Array& piece : pieces) bytes += piece.bytes();

  std::uint64_t seed = 0;
  std::uint64_t checked = 0;
  std::uint64_t wrong = 0;
  const auto write_and_read = [&] {
    SONDE_SCOPE("pattern");
    for (const std::uint32_t flipped : {0U, ~0U}) {
      for (std::size_t n = 0; n < pieces.size(); ++n)
        backend.fill_with_bits(pieces[n], {seed + n, flipped});
      for (std::size_t n = 0; n < pieces.size(); ++n)
        wrong += backend.count_wrong_bits(pieces[n], {seed + n, flipped});
      checked += bytes / sizeof(float);
    }
    seed += pieces.size();
  };
  experiment.set_headline(miniapp::time_runs(
                              experiment.options.common.repeat, [] {}, write_and_read),
                          4 * static_cast<double>(bytes));

  result.figures["memory.bytes"] = static_cast<double>(bytes);
  std::string share;
  if (const auto all = static_cast<double>(result.device.gpu_bytes); all > 0) {
    result.figures["memory.share"] = static_cast<double>(bytes) / all;
    share = fmt::format(", {:.0f}% of the GPU's memory", 100 * result.figures["memory.share"]);
  }
  miniapp::print_field("Tested", in_units(static_cast<double>(bytes)) + share);
  miniapp::print_runtime(result.timing);
  settle_verdict(checked, wrong, result);
}

}  // namespace transfer
