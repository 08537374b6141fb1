// What the lookup miniapps print and put in --json, around the run itself.
#pragma once

#include "miniapps/common/errors.hpp"
#include "miniapps/common/startup.hpp"
#include "miniapps/lookup/driver.hpp"

namespace lookup {

struct Description {
  std::string app;
  std::string data;            ///< a line on the data set
  miniapp::Values parameters;  ///< the miniapp's own
  int label_width;             ///< of the result lines, as in the original program
};

miniapp::ExitStatus run_and_report(Miniapp& app, const Description& description,
                                   const Options& options, const Plan& plan,
                                   miniapp::Startup& startup);

}  // namespace lookup
