// The subcommands that are written in Python, in tools/sonde_tools/.
#pragma once

#include <span>
#include <string>

namespace sonde::cli {

/// The process becomes python3, which gets `words` as they are. Throws if that fails.
[[noreturn]] void become_python_command(const std::string& name, std::span<char*> words);

}  // namespace sonde::cli
