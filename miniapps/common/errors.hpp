// How a miniapp ends.
#pragma once

#include <functional>
#include <stdexcept>

namespace miniapp {

enum ExitStatus : int { done = 0, verification_failed = 1, bad_input = 2, missing_resource = 3 };

struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A GPU, memory or a file.
struct MissingResource : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs `work` on every rank. If it throws on any of them, this throws on all.
void together(const std::function<void()>& work);

/// Runs a miniapp's main function, and turns what it throws into one message and an exit status for
/// the whole job.
int guarded_main(const char* app, ExitStatus (*body)(int, char**), int argc, char** argv);

}  // namespace miniapp
