// sonde run: profiles a program that was never instrumented.
#include <unistd.h>

#include <cstring>
#include <sstream>

#include "cli/commands.hpp"
#include "session/destination.hpp"
#include "session/run.hpp"
#include "symbols/symbol_table.hpp"

namespace sonde::cli {
namespace {

namespace fs = std::filesystem;

void extend(const char* variable, const std::string& entry) {
  const char* before = std::getenv(variable);
  const std::string value = before != nullptr && *before != 0 ? before + (":" + entry) : entry;
  ::setenv(variable, value.c_str(), 1);
}

/// Libraries that this build lacks are passed over.
void inject(model::Features needs) {
  const fs::path directory = library_directory();
  const std::string text = directory;
  if (!fs::exists(directory / "libsonde.so.0"))
    throw std::runtime_error("there is no libsonde in " + text);
  if (text.find(':') != text.npos)
    throw std::runtime_error("the loader cannot preload from a path with a colon: " + text);
  const bool has_space = text.find(' ') != text.npos;  // which parts LD_PRELOAD
  if (has_space) extend("LD_LIBRARY_PATH", directory);
  const auto preload = [&](const std::string& name) {
    if (fs::exists(directory / name))
      extend("LD_PRELOAD", has_space ? fs::path(name) : directory / name);
  };
  preload("libsonde.so.0");
  for (const model::Source& source : model::source_table) {
    if (!source.is_always_injected && (needs & model::feature_of(source.name)) == 0) continue;
    // An installation for running programs only may lack the link to a library with a version.
    const std::string name = fmt::format("libsonde-{}.so", source.library);
    if (source.is_preloaded) preload(fs::exists(directory / (name + ".0")) ? name + ".0" : name);
    if (!source.variable.empty() && fs::exists(directory / name))
      ::setenv(std::string(source.variable).c_str(), (directory / name).c_str(), 0);
  }
  // AddressSanitizer stops if it is not the first library, lest another one define malloc.
  extend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void refuse_if_static(const std::string& command) {
  const char* search = command.find('/') == command.npos ? std::getenv("PATH") : nullptr;
  std::istringstream directories(search != nullptr ? search : ".");
  for (std::string directory; std::getline(directories, directory, ':');) {
    const fs::path file = fs::path(directory) / command;
    if (::access(file.c_str(), X_OK) != 0) continue;
    if (!symbols::SymbolTable(file).is_static_program()) return;
    refuse("'{}' is linked statically, so no library can be loaded into it", command);
  }
}

}  // namespace

int run(const Arguments& given) {
  const config::Configuration configuration = configure(given.config);
  if (configuration.reports().empty())
    refuse("name a recipe, as in '-P sample-report'; '-P help' lists them");
  for (const std::string& warning : configuration.warnings()) core::warn(warning);
  for (const config::Report& report : configuration.reports()) session::Destination(report).check();
  std::vector<std::string> words = given.operands;
  if (words.empty()) refuse("name the command to run, after '--'");
  refuse_if_static(words[0]);
  inject(configuration.needs());
  ::setenv("SONDE_CONFIG", given.config.c_str(), 1);
  session::begin_run_in_environment();
  std::vector<char*> argv(words.size() + 1);  // the last stays null
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  ::execvp(argv[0], argv.data());
  const int error = errno;
  core::warn(fmt::format("cannot run '{}': {}", words[0], std::strerror(error)));
  return error == ENOENT ? 127 : 126;  // as shells do
}

}  // namespace sonde::cli
