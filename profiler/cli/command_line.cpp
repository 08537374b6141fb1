// The `sonde` command: the syntax of its subcommands, and its exit statuses. No other file includes
// CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/python_command.hpp"
#include "input/limits.hpp"
#include "support/errors.hpp"

namespace sonde::cli {
namespace {

struct Subcommand {
  std::string name, synopsis;
  std::size_t least_operands, most_operands;
  int (*start)(const Arguments&);
  const char* summary;
  const char* footer;
};

const auto subcommands = std::to_array<Subcommand>({
    {"run", "-P CONFIG [--] COMMAND [ARGUMENT...]", 0, SIZE_MAX, run,
     "Profile a program that was never instrumented",
     "It measures CUDA, NVTX ranges, MPI, OpenMP, Kokkos and samples.\n"
     "Under MPI, put the launcher first and give every rank the same line.\n\nExamples:\n"
     "  sonde run -P sample-report -- ./solver input.dat\n"
     "  sonde run -P cuda-activity-report,show_kernels,cuda.memcpy -- python3 train.py\n"
     "  mpirun -n 4 sonde run -P mpi-report,event-trace,trace.mpi -- ./solver"},
    {"report", "[-P CONFIG] FILE...", 0, SIZE_MAX, report,
     "Print a saved profile: Sonde's, or Caliper's .cali or json-split",
     "Without a recipe it shows the tree of regions with all that was measured.\n"
     "Several files are the sonde-profiles of the ranks of one job. The --json results of\n"
     "miniapps give one table.\n\nExamples:\n"
     "  sonde report sonde_profile.json\n"
     "  sonde report region_profile.cali -P order_by_time,print.metadata\n"
     "  sonde report sonde_profile.json -P mpi-report,mpi.matrix"},
    {"convert", "[OPTION...] INPUT OUTPUT", 2, 2, convert,
     "Write a saved profile in another format",
     "INPUT is a profile of Sonde's or Caliper's, or a miniapp's --json result. OUTPUT may be -\n"
     "for stdout. The format 'folded' is collapsed stacks for speedscope and "
     "flamegraph.pl.\n\nExamples:\n"
     "  sonde convert sonde_profile.json run.csv\n"
     "  sonde convert sonde_profile.json run.folded\n"
     "  sonde convert --to spot sonde_profile.json run.cali\n"
     "  sonde convert --to sonde-profile region_profile.cali run.json"},
    {"diff", "[OPTION...] A B", 2, 2, diff, "Compare two profiles, or two directories of runs",
     "B is compared with A, path by path, and by sampled function. The repeated runs in a\n"
     "directory are its .json, .cali, .csv and .gz files. Miniapps' --json results compare "
     "too.\n\nExamples:\n"
     "  sonde diff before.json after.json\n"
     "  sonde diff --fail-above 10% --format markdown baseline/ candidate/"},
    {"html", "[OPTION...] FILE...", 1, SIZE_MAX, html, "Make one web page of profiles and a trace",
     "The page needs no other file and no network. It switches between the profiles, and\n"
     "shows at most one trace. It quotes the hot lines of the source files that the profiles\n"
     "name.\n\nExamples:\n"
     "  sonde html sonde_profile.json trace.json -o run.html\n"
     "  sonde html runs/*.cali"},
    {"whatif", "[OPTION...] TRACE", 1, 1, what_if,
     "Predict the time of a changed run from its trace",
     "TRACE is a file of '-P event-trace'. A NAME is a region, a path, a call, a kernel, a\n"
     "sampled function or a FILE:LINE. With no change, it prints the trace's wait-report.\n\n"
     "Examples:\n"
     "  sonde whatif trace.json --speedup solve=2\n"
     "  sonde whatif trace.json --balance solve --remove MPI_Barrier\n"
     "  sonde whatif trace.json --ideal-network"},
    {"calibrate", "[OPTION...]", 0, 0, calibrate_machine,
     "Measure this machine's ceilings, for '-P roofline'",
     "It measures memory bandwidth and arithmetic of the processor and the GPUs, and the\n"
     "host link. Run it on an idle node. The results are kept in $SONDE_CACHE_DIR, or else\n"
     "in ~/.cache/sonde, by the model of each device.\n\nExamples:\n"
     "  sonde calibrate\n"
     "  srun --exclusive -n 1 sonde calibrate --only gpu"},
});

/// It parses its own arguments, and has its own help.
struct PythonCommand {
  std::string name;
  const char* summary;
};

const auto python_commands = std::to_array<PythonCommand>({
    {"check", "Check this node's answers, speed, inventory and GPUs, or the links of several"},
    {"fleet", "Summarise the checks of many nodes, and name the bad ones"},
    {"sweep", "Run a miniapp over lists of values, and tabulate the results"},
});

/// CLI11 knows no abbreviations, so they become further names: "-t,--to" gives "-t,--to,--t". It
/// throws if two options share one, as three of `diff` would share "--f".
std::string spellings(std::string names) {
  std::string start = names.substr(names.find("--"));
  for (start.pop_back(); start != "--" && start != "--f"; start.pop_back()) names += ',' + start;
  return names;
}

void add_options(CLI::App& sonde, Arguments& given) {
  // The text of a value ends at a null character, which parse() may have added.
  const auto add = [&](auto command, auto names, auto value_name, auto store, auto help) {
    CLI::Option* option = sonde.get_subcommand(command)->add_option(spellings(names));
    option->description(help)->type_name(value_name)->take_all();
    option->each([=](const std::string& value) { store(value.c_str()); });
  };
  const auto add_flag = [&](auto command, auto names, bool& target, const char* help) {
    sonde.get_subcommand(command)
        ->add_flag(spellings(names), target, help)
        ->check(
            [](const std::string& value) { return value == "true" ? "" : "it takes no value"; });
  };
  const auto last = [](auto& target) { return [&target](const char* value) { target = value; }; };
  const auto add_config = [&](const char* value) {
    given.config.append(given.config.empty() ? "" : ",").append(value);
  };
  const auto add_metrics = [&](const char* list) { config::add_metric_names(list, given.metrics); };
  for (const char* command : {"run", "report"})
    add(command, "-P,--profile", "CONFIG", add_config, "the reports to make; '-P help' lists them");
  add("convert", "-t,--to", "FORMAT", last(given.format),
      "sonde-profile, json-split, json, cali, spot, csv or folded; default: by .cali, .csv or "
      ".folded");
  add("diff", "--fail-above", "PERCENT", last(given.fail_above),
      "exit 1 if a path is slower by more, and clear of the noise; marks use 10% without it");
  add("diff", "--floor", "SECONDS", last(given.floor), "ignore smaller changes (default 0.01)");
  add("diff", "-f,--format", "FORMAT", last(given.format), "text (the default), markdown or json");
  add_flag("diff", "-a,--all", given.shows_all, "also list the short, unchanged paths");
  for (const char* command : {"convert", "diff"})
    add(command, "-m,--metrics", "NAME,...|all", add_metrics, "metrics beyond the usual ones");
  add("html", "-o,--output", "PAGE", last(given.page), "default: report.html; - for stdout");
  add_flag("html", "--no-source", given.omits_source, "read no source file, and quote no line");
  const auto change = [&](const char* option) {
    return [&given, option](const char* value) { given.changes.emplace_back(option, value); };
  };
  add("whatif", "--speedup", "NAME=FACTOR", change("--speedup"), "it runs so many times as fast");
  add("whatif", "--balance", "NAME", change("--balance"),
      "threads and ranks share it evenly, step by step");
  add("whatif", "--remove", "NAME", change("--remove"), "it takes no time, and waits for nothing");
  add_flag("whatif", "--ideal-network", given.has_ideal_network, "messages take no time");
  add("whatif", "-f,--format", "FORMAT", last(given.format), "text (the default) or json");
  add("calibrate", "-t,--threads", "N", last(given.threads),
      "the most threads to measure with; default: all that this process may use");
  add("calibrate", "--only", "cpu|gpu", last(given.only), "leave the other out");
  add("calibrate", "--if-missing", "DEVICE", last(given.if_missing),
      "as roofline does: only if DEVICE has no ceilings, one process at a time, unbound");
}

/// CLI11's help, with a line of usage that names the operands, and without the abbreviations.
Help help_of(const CLI::App& app, const std::string& usage) {
  struct Formatter : CLI::Formatter {
    std::string make_usage(const CLI::App* /*app*/, std::string line) const override {
      return "Usage: " + line + '\n';
    }
    std::string make_option_name(const CLI::Option* option, bool /*is_operand*/) const override {
      const std::vector<std::string>& letters = option->get_snames();
      return (letters.empty() ? "" : '-' + letters[0] + ", ") + option->get_name();
    }
  };
  return Help{Formatter().make_help(&app, usage, CLI::AppFormatMode::Normal)};
}

/// Stores the options and returns the operands. CLI11 is told of no operands, since it would split
/// one such as "[a,b]".
std::vector<std::string> parse(CLI::App& app, const Subcommand& command, std::span<char*> words) {
  const std::string usage = fmt::format("sonde {} {}", command.name, command.synopsis);
  const std::string hint = fmt::format("see 'sonde {} --help'", command.name);
  // CLI11 would take the word after "--name=" for the value. A null character there is a value.
  std::vector<std::string> last_first(words.rbegin(), words.rend());
  for (std::string& word : last_first) {
    if (word.ends_with('=')) word += '\0';
  }
  try {
    app.parse(last_first);
  } catch (const CLI::ParseError& error) {
    if (app.count("--help") > 0) throw help_of(app, usage);
    if (error.get_name() != "ArgumentMismatch") throw BadInput(error.what());
    refuse("{} needs a value; {}", words.back(), hint);
  }
  std::vector<std::string> operands;
  bool may_be_option = true;
  for (const std::string& rest : app.remaining()) {
    const std::string word = rest.substr(0, rest.find('\0'));
    if (may_be_option && word == "--") {
      may_be_option = false;
    } else if (may_be_option && word.size() > 1 && word[0] == '-') {
      refuse("there is no option {}; {}", word, hint);
    } else {
      operands.push_back(word);
      if (app.get_prefix_command()) may_be_option = false;
    }
  }
  if (operands.size() < command.least_operands) refuse("too few arguments for '{}'", usage);
  if (operands.size() > command.most_operands) refuse("too many arguments for '{}'", usage);
  return operands;
}

int dispatch(std::span<char*> words) {
  CLI::App sonde;
  sonde.set_help_flag(spellings("-h,--help"), "print this help");
  for (const Subcommand& one : subcommands)
    sonde.add_subcommand(one.name, one.summary)->footer(one.footer)->allow_extras();
  for (const PythonCommand& one : python_commands) sonde.add_subcommand(one.name, one.summary);
  sonde.get_subcommand("run")->prefix_command();  // the program's own words follow its name
  sonde.footer("'sonde COMMAND --help' says more, and 'sonde --version' gives the version.");
  Arguments given;
  add_options(sonde, given);

  if (words.empty()) refuse("name a command; 'sonde --help' lists them");
  const std::string first = words[0];
  if (first == "--help" || first == "-h" || first == "help")
    throw help_of(sonde, "sonde COMMAND [ARGUMENT...]");
  if (first == "--version") throw Help("sonde " SONDE_VERSION "\n");
  if (std::ranges::count(python_commands, first, &PythonCommand::name) > 0)
    become_python_command(first, words.subspan(1));
  const auto* found = std::ranges::find(subcommands, first, &Subcommand::name);
  if (found == subcommands.end())
    refuse("there is no command '{}'; 'sonde --help' lists them", first);
  // It is parsed alone, or it would end at an operand that is "++" or another subcommand's name.
  given.operands = parse(*sonde.get_subcommand(first), *found, words.subspan(1));
  return found->start(given);
}

}  // namespace
}  // namespace sonde::cli

int main(int argc, char** argv) try {
  return sonde::cli::dispatch({argv + 1, argv + argc});
} catch (const sonde::cli::Help& help) {
  std::fputs(help.what(), stdout);
  return 0;
} catch (const std::exception& error) {
  sonde::core::warn(sonde::support::reason_of(error));
  const bool is_bad_input = dynamic_cast<const sonde::cli::BadInput*>(&error) != nullptr ||
                            dynamic_cast<const sonde::input::BadFile*>(&error) != nullptr;
  return is_bad_input ? 2 : 3;
}
