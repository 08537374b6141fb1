// What the programs with planted waits share. Each case is one step of a loop, with a fault or with
// its cure; scripts/measures/wait_cases.py says what advice should find in it.
//
// Work is sleep wherever it can be, so that a case needs no free cores. The programs are built with
// -O1, at which the functions that only sleep are neither merged nor left by a jump.
#pragma once

#include <sched.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>

#include "tests/programs/burn.hpp"

using std::this_thread::sleep_for;

struct Case {
  void (*step)(int number);
  int steps = 20;
};
using Cases = std::map<std::string, Case>;

inline bool is_cured = false;
inline double scale = 1;

inline std::chrono::duration<double, std::milli> scaled(double ms) {
  return std::chrono::duration<double, std::milli>(ms * scale);
}

inline int scaled_count(int count) { return std::max(static_cast<int>(count * scale), 1); }

/// The time of one of `members`, of which one is slow. The cure gives each the mean.
inline double share(bool is_slow, double slow_ms, double other_ms, int members = 4) {
  if (is_cured) return (slow_ms + (members - 1) * other_ms) / members;
  return is_slow ? slow_ms : other_ms;
}

/// Real computing, for faults that are about cores.
[[gnu::noinline]] inline void integrate(double ms) {
  for (const double end = cpu_seconds() + ms * scale / 1e3; cpu_seconds() < end;) {
    for (int index = 0; index < 100'000; ++index) asm volatile("");
  }
}

/// Binds this thread to the first processor that it can have, or with the cure to one of its own.
inline void bind_to_core(int member) {
  cpu_set_t cores;
  std::memset(&cores, 0xFF, sizeof cores);  // undoes a launcher's binding
  ::sched_setaffinity(0, sizeof cores, &cores);
  ::sched_getaffinity(0, sizeof cores, &cores);
  int skipped = is_cured ? member % CPU_COUNT(&cores) : 0;
  int core = 0;
  while (!CPU_ISSET(core, &cores) || skipped-- > 0) ++core;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  ::sched_setaffinity(0, sizeof cores, &cores);
}

/// Null, after a message, if the command line is wrong.
inline const Case* chosen_case(const Cases& cases, int argc, char** argv) {
  const std::string form = argc > 2 ? argv[2] : "";
  is_cured = form == "cured";
  if (argc > 3) scale = std::strtod(argv[3], nullptr);
  if ((is_cured || form == "plain") && cases.contains(argv[1]) && scale > 0 && scale <= 1000)
    return &cases.at(argv[1]);
  std::fprintf(stderr, "Usage: %s CASE plain|cured [SCALE]\nThe cases:", argv[0]);
  for (const auto& [name, unused] : cases) std::fprintf(stderr, " %s", name.c_str());
  std::fputs("\n", stderr);
  return nullptr;
}

/// The seconds of the loop. `meet` makes all ranks start and end together.
inline double time_steps(const Case& chosen, void (*meet)()) {
  meet();
  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < chosen.steps; ++step) chosen.step(step);
  meet();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline void print_seconds(double seconds) { std::printf("loop: %.6f s\n", seconds); }
