// The plain answer that --verify and the tests hold every variant to. It shares the data and the
// sampling with the backends, and none of their searching or arithmetic.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "miniapps/xsbench/probe.hpp"

namespace xsbench {

struct Answer {
  std::uint64_t score = 0;
  std::vector<Observation> observations;
};

/// The mask that chooses all lookups up to about a million, and beyond that an even share.
std::uint64_t watch_mask(const Problem& problem);

Answer reference_answer(const Problem& problem, const DataView& data, Batch items,
                        std::uint64_t mask);

/// The first way in which `found` is not `expected`, if there is one.
std::optional<std::string> difference(Answer found, Answer expected);

}  // namespace xsbench
