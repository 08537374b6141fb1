// Counts of what could not be measured, which take no lock and no memory. They become omissions.
#pragma once

#include "model/caveats.hpp"

namespace sonde::core {

enum class Loss : std::uint8_t {
  folded_visits,  ///< to paths that the memory budget has no room for
  visits,         ///< an allocation failed at their begin
  figures,        ///< an allocation failed while one was recorded or taken into a delta
  iterations,     ///< their loop is unknown
};

/// A negative amount takes back an earlier one.
void count_loss(Loss loss, std::int64_t amount = 1) noexcept;

/// Moves the counts since the last call into the omissions of the core.
void take_losses(model::Caveats& caveats);

/// Once in a process.
void warn_of_short_memory() noexcept;

}  // namespace sonde::core
