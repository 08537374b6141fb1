#pragma once

#include "core/collector.hpp"

namespace sonde::stacks {

/// From now on calls have sites. The caller owns the collector.
core::Collector* open_call_sites();

}  // namespace sonde::stacks
