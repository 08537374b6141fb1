// The outcome of a run, and the --json file that it goes to. See docs/formats.md.
#pragma once

#include <string>

#include "miniapps/common/device.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/timing.hpp"
#include "miniapps/common/value.hpp"

namespace miniapp {

enum class Verdict { passed, failed, unverified };

/// As the terminal shows it.
const char* label_of(Verdict verdict);

/// What follows a rate on the terminal: a warning if the run has failed, and else nothing.
const char* rate_mark_of(Verdict verdict);

ExitStatus exit_status_of(Verdict verdict);

struct Result {
  std::string app;
  Device device;
  std::string variant;
  Values parameters;
  Timing timing;
  double rate = 0;
  std::string rate_unit;
  Verdict verdict = Verdict::unverified;
  Value verification_value;
  std::map<std::string, double> figures;  ///< of a miniapp that measures more than one thing
};

std::string to_json(const Result& result);

/// Gives the profiler's reports what is known before the run: the members up to `parameters`.
void publish_metadata(const Result& result);

class JsonOutput {
 public:
  /// Throws at once if the file cannot be written. For "-" it keeps stdout for itself, and sends
  /// whatever else the process writes there to stderr. For "", and on all ranks but
  /// the first, it does nothing.
  explicit JsonOutput(std::string path);

  void write(const Result& result) const;

 private:
  std::string path_;
  std::FILE* real_stdout_ = nullptr;
};

}  // namespace miniapp
