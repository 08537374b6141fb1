// Where, when and with what a result was measured.
#pragma once

#include <string>
#include <vector>

namespace miniapp {

struct Provenance {
  std::string host;
  std::string date;  ///< of the program's start, in UTC
  std::string cpu;
  std::string driver;  ///< NVIDIA's version; empty unless the process has loaded it
  std::string compiler;
  std::string compiler_flags;
  std::string cuda_compiler;  ///< empty in a build without CUDA
  std::vector<std::string> command;
};

Provenance provenance();

}  // namespace miniapp
