// Counts of what could not be measured, which take no lock and no memory. They become omissions.
#pragma once

#include <atomic>

#include "core/guest.hpp"
#include "model/caveats.hpp"

namespace sonde::core {

enum class Loss : std::uint8_t {
  folded_visits,  ///< to paths that the memory budget has no room for
  visits,         ///< an allocation failed at their begin
  figures,        ///< an allocation failed while one was recorded or taken into a delta
  iterations,     ///< their loop is unknown
  io_readings,    ///< the thread's counts could not be read
};

constexpr std::array loss_descriptions{
    "Visits counted in a row (too many paths), to leave memory to the program",
    "Visits that were not measured, for lack of memory",
    "Figures that were lost, for lack of memory",
    "Iterations that were not counted, because no loop was open for their thread, or several were",
    "Region edges at which the bytes read and written could not be counted"};

/// Any thread adds to a count, and the thread that takes a delta resets it.
inline std::array<std::atomic<std::int64_t>, loss_descriptions.size()> loss_counts{};

/// A negative amount takes back an earlier one.
inline void count_loss(Loss loss, std::int64_t amount = 1) noexcept {
  loss_counts[static_cast<std::size_t>(loss)].fetch_add(amount, std::memory_order_relaxed);
}

/// Once in a process.
inline void warn_of_short_memory() noexcept {
  static std::atomic<bool> has_warned = false;
  if (!has_warned.exchange(true)) warn("there is not enough memory to measure everything");
}

/// Moves the counts since the last call into the omissions of the core.
inline void take_losses(model::Caveats& caveats) {
  for (std::size_t loss = 0; loss < loss_counts.size(); ++loss) {
    if (loss_counts[loss] == 0) continue;
    if (static_cast<Loss>(loss) < Loss::iterations) warn_of_short_memory();
    double& amount = caveats[""].omissions[loss_descriptions[loss]];
    amount += static_cast<double>(loss_counts[loss].exchange(0));
  }
}

}  // namespace sonde::core
