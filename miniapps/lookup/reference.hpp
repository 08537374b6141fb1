// The plain answer that --verify and the tests hold every variant to. It shares the data and the
// sampling with the backends, and none of their searching or arithmetic.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "miniapps/lookup/scoring.hpp"
#include "miniapps/lookup/workload.hpp"

namespace lookup {

struct Reference {
  struct Result {
    AnyChannels xs;
    double scale;  ///< the size of the terms that went into them, before any cancelled
  };

  Rules rules;
  int channels;
  std::function<Result(Sample)> evaluate;
};

struct Answer {
  std::uint64_t score = 0;
  std::vector<Observation> observations;
};

struct Expected {
  struct Lookup : Observation {
    double scale;
  };

  std::uint64_t score = 0;
  /// In the score, for lookups whose largest channels tie but for rounding.
  std::uint64_t tolerance = 0;
  std::vector<Lookup> lookups;
};

/// The mask that chooses all lookups up to about a million, and beyond that an even share.
std::uint64_t watch_mask(const Workload& work);

Expected reference_answer(const Reference& reference, const Workload& work, Batch items,
                          std::uint64_t mask);

/// The first way in which `found` is not `expected`, if there is one.
std::optional<std::string> difference(Answer found, Expected expected);

}  // namespace lookup
