// The `sonde` command.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "core/guest.hpp"
#include "input/limits.hpp"

namespace {

using namespace sonde::cli;

struct Subcommand {
  std::string_view name;
  std::string_view help;
  int (*run)(std::span<char*> words);
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"run", "Profile a program that was never instrumented", run},
    {"report", "Print a saved profile, Sonde's or Caliper's", report},
    {"convert", "Write a saved profile in another format", convert},
    {"diff", "Compare two profiles, or two directories of runs", diff},
    {"html", "Make one web page of profiles and a trace", html},
    {"calibrate", "Measure this machine's ceilings, for the roofline", calibrate_machine},
});

std::string usage() {
  std::string text = "Usage: sonde COMMAND [ARGUMENT...]\n\n";
  for (const Subcommand& one : subcommands) text += fmt::format("  {:<11}{}\n", one.name, one.help);
  return text + "\n'sonde COMMAND --help' says more, and 'sonde --version' gives the version.\n";
}

int dispatch(std::span<char*> words) {
  if (words.empty()) throw BadInput("name a command; 'sonde --help' lists them");
  const std::string_view first = words[0];
  if (first == "--help" || first == "-h" || first == "help") throw Help(usage());
  if (first == "--version") throw Help("sonde " SONDE_VERSION "\n");
  const auto* found = std::ranges::find(subcommands, first, &Subcommand::name);
  if (found == subcommands.end())
    throw BadInput(fmt::format("there is no command '{}'; 'sonde --help' lists them", first));
  return found->run(words);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const Help& help) {
    std::fputs(help.what(), stdout);
    return 0;
  } catch (const BadInput& error) {
    sonde::core::warn(error.what());
    return 2;
  } catch (const sonde::input::BadFile& error) {
    sonde::core::warn(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    sonde::core::warn("there is not enough memory");
    return 3;
  } catch (const std::exception& error) {
    sonde::core::warn(error.what());
    return 3;
  }
}
