#include "cli/python_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <stdexcept>
#include <vector>

namespace sonde::cli {

void become_python_command(const std::string& name, std::span<char*> words) {
  namespace fs = std::filesystem;
  const fs::path bin = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path share = bin.parent_path() / "share/sonde";
  if (const fs::path main = share / "sonde_tools" / name / "__main__.py"; !fs::exists(main))
    throw std::runtime_error(fmt::format("this installation lacks {}", main.native()));
  ::setenv("SONDE_BIN_DIR", bin.c_str(), 1);

  // -B leaves the installation as it is, and -Xutf8 makes files independent of the locale.
  std::vector<std::string> first{"python3", "-B", "-Xutf8", share / "start.py", name};
  std::vector<char*> argv;
  argv.reserve(first.size() + words.size() + 1);
  for (std::string& word : first) argv.push_back(word.data());
  argv.insert(argv.end(), words.begin(), words.end());
  argv.push_back(nullptr);
  ::execvp(argv[0], argv.data());
  const char* cause = errno == ENOENT ? "there is none on PATH" : std::strerror(errno);
  throw std::runtime_error(fmt::format("'sonde {}' needs python3, 3.9 or later: {}", name, cause));
}

}  // namespace sonde::cli
