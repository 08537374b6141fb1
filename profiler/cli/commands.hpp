// The subcommands. Each takes the words from its own name on, and returns the exit status.
#pragma once

#include <span>

namespace sonde::cli {

/// It becomes the command that it is given, and so returns only if that fails.
int run(std::span<char*> words);
int report(std::span<char*> words);
int convert(std::span<char*> words);

}  // namespace sonde::cli
