// The run that this process is, or under `sonde run` is a part of.
#pragma once

#include <chrono>
#include <filesystem>

#include "model/profile.hpp"

namespace sonde::session {

enum class Part {
  whole,     ///< not under `sonde run`
  command,   ///< the process that `sonde run` became
  launcher,  ///< a shell or the like, which only starts others
  program,   ///< started by launchers alone
  helper,    ///< started by a command or a program
};

struct Run {
  /// When `sonde run` began, or else when the library was loaded.
  std::chrono::system_clock::time_point start = std::chrono::system_clock::now();
  Part part = Part::whole;
  std::filesystem::path directory;  ///< where `sonde run` was called
};

/// The first call, which must be before the program starts threads, may set a variable.
const Run& this_run();

/// For `sonde run`, before it becomes the command.
void begin_run_in_environment();

/// Under `sonde run`, many processes measure, and most have nothing to say.
bool is_worth_reporting(const model::Profile& profile);

/// Sets a variable that is not set yet. A plain setenv() before main() would give main() the C
/// library's own array as its `envp`, which the program's next setenv() frees.
void offer_variable(const char* name, const char* value);

/// What every report says of its run without being asked. docs/formats.md lists the keys.
model::Metadata run_metadata();

}  // namespace sonde::session
