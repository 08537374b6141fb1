// The subcommands. Each takes the words from its own name on, and returns the exit status.
#pragma once

#include <filesystem>
#include <span>

namespace sonde::cli {

/// It becomes the command that it is given, and so returns only if that fails.
int run(std::span<char*> words);
int report(std::span<char*> words);
int convert(std::span<char*> words);
int diff(std::span<char*> words);
int html(std::span<char*> words);
int calibrate_machine(std::span<char*> words);

inline std::filesystem::path library_directory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

}  // namespace sonde::cli
