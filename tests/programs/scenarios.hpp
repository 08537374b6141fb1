// The main function of a program that plays the scenario named by its first argument.
#pragma once

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

/// The arguments after the scenario's name.
inline std::vector<std::string> arguments;

inline int play(const std::map<std::string, void (*)()>& scenarios, int argc, char** argv) {
  arguments.assign(argv + std::min(argc, 2), argv + argc);
  scenarios.at(argc > 1 ? argv[1] : "")();
  return 0;
}
