// What the stencil miniapps print and put in --json.
#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/common/result.hpp"
#include "miniapps/stencil/time_loop.hpp"

namespace stencil {

struct Outcome {
  Timed timed;
  miniapp::Verdict verdict = miniapp::Verdict::unverified;
  double value = 0;
  std::string explanation;
  std::string caveat;  ///< on the rate
};

class Report {
 public:
  /// Prints where and how the run is done, and gives that and `parameters` to the profiler.
  Report(const Options& options, const miniapp::Device& device, const Domain& domain, Work work,
         miniapp::Values parameters);

  /// Prints the rates and the verdict on the value that `label` names, and writes --json.
  miniapp::ExitStatus finish(const Outcome& outcome, std::string_view label,
                             const miniapp::JsonOutput& json);

 private:
  miniapp::Result result_;
  Work work_;
  double points_;
};

}  // namespace stencil
