// The syntax of every subcommand. No other file includes CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "config/values.hpp"

namespace sonde::cli {
namespace {

using Words = std::span<char*>;

struct Option {
  std::string letter;  ///< empty if it has none
  std::string name;
  std::string value;  ///< as help shows it; empty for a flag
  const char* help;
  std::function<void(const char*)> store;  ///< is called each time that the option is given
};

auto keep_last(auto& target) {
  return [&target](const char* value) { target = value; };
}

auto join(std::string& target) {
  return [&target](const char* value) { target.append(target.empty() ? "" : ",").append(value); };
}

Option metrics_option(model::MetricNames& target) {
  return {"-m", "--metrics", "NAME,...|all", "also these metrics, beyond the usual ones",
          [&target](const char* value) { config::add_metric_names(value, target); }};
}

struct Syntax {
  std::string operands;
  std::size_t least = 0, most = SIZE_MAX;  ///< of the operands
  const char* about;
  std::vector<Option> options;
  const char* examples;
  bool stops_at_operand = false;  ///< the words after the first operand are another program's
};

std::string help_of(const char* command, const Syntax& syntax) {
  std::string text =
      fmt::format("Usage: sonde {} {}\n\n{}\n\n", command, syntax.operands, syntax.about);
  for (const auto& [letter, name, value, help, store] : syntax.options) {
    const std::string usage =
        fmt::format("{}{} {}", letter.empty() ? "" : letter + ", ", name, value);
    text += fmt::format("  {:<24}{}\n", usage, help);
  }
  return text + "\nExamples:\n" + syntax.examples;
}

/// The option's names, and each abbreviation that fits no other option: "-t,--to,--t".
std::string spellings(const Option& option, const std::vector<Option>& all) {
  std::string text = option.letter;
  for (std::string start = option.name; start != "--"; start.pop_back()) {
    const auto fits = [&](const Option& one) { return one.name.starts_with(start); };
    if (std::ranges::count_if(all, fits) == 1) join(text)(start.c_str());
  }
  return text;
}

/// Stores the options and returns the other words. CLI11 is told of no operands, since it would
/// split one such as "[a,b]".
std::vector<std::string> take_options(Words words, const Syntax& syntax) {
  std::vector<Option> options = syntax.options;
  options.push_back({"-h", "--help", "", "", [&](auto) { throw Help(help_of(words[0], syntax)); }});
  CLI::App app;
  app.set_help_flag();
  app.allow_extras()->prefix_command(syntax.stops_at_operand);
  for (const Option& option : options) {
    const std::string names = spellings(option, options);
    const auto store = [&](const std::string& value) {
      if (option.value.empty() && value != "true") throw BadInput(option.name + " takes no value");
      option.store(value.c_str());
    };
    (option.value.empty() ? app.add_flag(names) : app.add_option(names))
        ->each(store)
        ->trigger_on_parse();
  }
  // CLI11 would take the word after "--name=" for the value. A null character there is a value,
  // and c_str() cuts it off again.
  std::vector<std::string> last_first(words.rbegin(), words.rend() - 1);
  for (std::string& word : last_first) {
    if (word.ends_with('=')) word += '\0';
  }
  try {
    app.parse(last_first);
  } catch (const CLI::ArgumentMismatch&) {
    throw BadInput(fmt::format("{} needs a value; see 'sonde {} --help'", words.back(), words[0]));
  }
  return app.remaining();
}

/// Stores the options and returns the operands. `words` start with the subcommand's name.
std::vector<std::string> parse(Words words, const Syntax& syntax) {
  std::vector<std::string> operands;
  bool may_be_option = true;
  for (const std::string& rest : take_options(words, syntax)) {
    const std::string_view word = rest.c_str();  // NOLINT(readability-redundant-string-cstr)
    if (may_be_option && word == "--") {
      may_be_option = false;
    } else if (may_be_option && word.size() > 1 && word[0] == '-') {
      throw BadInput(fmt::format("there is no option {}; see 'sonde {} --help'", word, words[0]));
    } else {
      operands.emplace_back(word);
      if (syntax.stops_at_operand) may_be_option = false;
    }
  }
  if (operands.size() >= syntax.least && operands.size() <= syntax.most) return operands;
  throw BadInput(fmt::format("too {} arguments for 'sonde {} {}'",
                             operands.size() < syntax.least ? "few" : "many", words[0],
                             syntax.operands));
}

int start_run(Words words) {
  RunOptions options;
  const Syntax syntax{
      .operands = "-P CONFIG [--] COMMAND [ARGUMENT...]",
      .about =
          "Profiles a program as it is: CUDA, NVTX ranges, MPI, OpenMP, Kokkos and samples.\n"
          "Under MPI, put the launcher first and give every rank the same line.",
      .options = {{"-P", "--profile", "CONFIG", "the reports to write; '-P help' lists them",
                   join(options.config)}},
      .examples =
          "  sonde run -P sample-report -- ./solver input.dat\n"
          "  sonde run -P cuda-activity-report,show_kernels,cuda.memcpy -- python3 train.py\n"
          "  mpirun -n 4 sonde run -P mpi-report,event-trace,trace.mpi -- ./solver\n",
      .stops_at_operand = true};
  options.command = words.last(parse(words, syntax).size());
  return run(options);
}

int start_report(Words words) {
  ReportOptions options;
  const Syntax syntax{
      .operands = "[-P CONFIG] FILE...",
      .about =
          "Prints a saved profile: Sonde's own, or a .cali or json-split file that Caliper wrote.\n"
          "Without a recipe it shows the tree of regions with all that was measured.\n"
          "Several files are the sonde-profiles of the ranks of one job.",
      .options = {{"-P", "--profile", "CONFIG",
                   "the reports to make, as for a run; '-P help' lists them",
                   join(options.config)}},
      .examples =
          "  sonde report sonde_profile.json\n"
          "  sonde report region_profile.cali -P order_by_time,print.metadata\n"
          "  sonde report sonde_profile.json -P mpi-report,mpi.matrix\n"};
  options.files = parse(words, syntax);
  return report(options);
}

int start_convert(Words words) {
  ConvertOptions options;
  const Syntax syntax{
      .operands = "[--to FORMAT] INPUT OUTPUT",
      .least = 2,
      .most = 2,
      .about =
          "Writes a saved profile, Sonde's or Caliper's, in another format. OUTPUT may be - for "
          "stdout.",
      .options = {{"-t", "--to", "FORMAT",
                   "sonde-profile, json-split, json, cali, spot or csv; default: by .cali or .csv",
                   keep_last(options.format)},
                  metrics_option(options.metrics)},
      .examples =
          "  sonde convert sonde_profile.json run.csv\n"
          "  sonde convert --to spot sonde_profile.json run.cali\n"
          "  sonde convert --to sonde-profile region_profile.cali run.json\n"};
  const std::vector<std::string> paths = parse(words, syntax);
  options.input = paths[0];
  options.output = paths[1];
  return convert(options);
}

int start_diff(Words words) {
  DiffOptions options;
  const Syntax syntax{
      .operands = "[OPTION...] A B",
      .least = 2,
      .most = 2,
      .about =
          "Compares B with A, path by path. Each is a profile, or a directory of repeated runs: "
          "its\n"
          ".json, .cali, .csv and .gz files.",
      .options =
          {{"", "--fail-above", "PERCENT",
            "exit 1 if a path is slower by more, and clear of the noise; marks use 10% without it",
            keep_last(options.fail_above)},
           {"", "--floor", "SECONDS", "smaller changes do not count (default 0.01)",
            keep_last(options.floor)},
           {"-f", "--format", "FORMAT", "text (the default), markdown or json",
            keep_last(options.format)},
           {"-a", "--all", "", "also list the paths that are short and unchanged",
            [&](auto) { options.shows_all = true; }},
           metrics_option(options.metrics)},
      .examples =
          "  sonde diff before.json after.json\n"
          "  sonde diff --fail-above 10% --format markdown baseline/ candidate/\n"};
  const std::vector<std::string> places = parse(words, syntax);
  options.before = places[0];
  options.after = places[1];
  return diff(options);
}

int start_html(Words words) {
  HtmlOptions options;
  const Syntax syntax{
      .operands = "FILE... [-o PAGE]",
      .least = 1,
      .about =
          "Makes one web page, which needs no other file and no network, of saved profiles and at "
          "most one\n"
          "trace. The page switches between the profiles.",
      .options = {{"-o", "--output", "PAGE", "where to write (default report.html; - for stdout)",
                   keep_last(options.page)}},
      .examples =
          "  sonde html sonde_profile.json trace.json -o run.html\n"
          "  sonde html runs/*.cali\n"};
  options.files = parse(words, syntax);
  return html(options);
}

int start_calibrate(Words words) {
  CalibrateOptions options;
  const Syntax syntax{
      .operands = "[OPTION...]",
      .most = 0,
      .about =
          "Measures memory bandwidth and arithmetic of the processor and the GPUs, and the host "
          "link, for\n"
          "'-P roofline'. Run it on an idle node. The results are kept in $SONDE_CACHE_DIR, or "
          "else in\n"
          "~/.cache/sonde, by the model of each device.",
      .options = {{"-t", "--threads", "N",
                   "the most threads to measure with; default: all that this process may use",
                   keep_last(options.threads)},
                  {"", "--only", "cpu|gpu", "leave the other out", keep_last(options.only)}},
      .examples =
          "  sonde calibrate\n"
          "  srun --exclusive -n 1 sonde calibrate --only gpu\n"};
  parse(words, syntax);
  return calibrate_machine(options);
}

/// Each has a CLI::App of its own. As CLI11's subcommands they would end at an operand that is "++"
/// or the name of another subcommand.
struct Subcommand {
  std::string_view name;
  std::string_view help;
  int (*start)(Words words);
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"run", "Profile a program that was never instrumented", start_run},
    {"report", "Print a saved profile, Sonde's or Caliper's", start_report},
    {"convert", "Write a saved profile in another format", start_convert},
    {"diff", "Compare two profiles, or two directories of runs", start_diff},
    {"html", "Make one web page of profiles and a trace", start_html},
    {"calibrate", "Measure this machine's ceilings, for the roofline", start_calibrate},
});

std::string usage() {
  std::string text = "Usage: sonde COMMAND [ARGUMENT...]\n\n";
  for (const Subcommand& one : subcommands) text += fmt::format("  {:<11}{}\n", one.name, one.help);
  return text + "\n'sonde COMMAND --help' says more, and 'sonde --version' gives the version.\n";
}

}  // namespace

int dispatch(Words words) {
  if (words.empty()) throw BadInput("name a command; 'sonde --help' lists them");
  const std::string_view first = words[0];
  if (first == "--help" || first == "-h" || first == "help") throw Help(usage());
  if (first == "--version") throw Help("sonde " SONDE_VERSION "\n");
  const auto* found = std::ranges::find(subcommands, first, &Subcommand::name);
  if (found == subcommands.end())
    throw BadInput(fmt::format("there is no command '{}'; 'sonde --help' lists them", first));
  return found->start(words);
}

}  // namespace sonde::cli
