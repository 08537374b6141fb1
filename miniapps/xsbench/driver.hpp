// One whole run on any backend: set-up, timing and verification.
#pragma once

#include "miniapps/common/result.hpp"
#include "miniapps/xsbench/backend.hpp"

namespace xsbench {

struct Outcome {
  miniapp::Timing timing;
  std::uint64_t checksum = 0;
  miniapp::Verdict verdict = miniapp::Verdict::unverified;
  std::string explanation;  ///< of the verdict, if it needs one
};

/// Throws MissingResource if the problem does not fit.
void require_memory_for(const Setup& setup, const miniapp::CommonOptions& options);

Outcome run(const Setup& setup, const miniapp::CommonOptions& options, MakeBackend make_backend);

}  // namespace xsbench
