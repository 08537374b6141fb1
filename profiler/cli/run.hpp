// sonde run: profiles a program that was never instrumented.
#pragma once

#include <span>

namespace sonde::cli {

/// Takes the words after `run`. It becomes the command, and so returns only if that fails, with the
/// exit status.
int run(std::span<char*> words);

}  // namespace sonde::cli
